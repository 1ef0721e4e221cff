/* The stack tree under contention, and the loader's arithmetic on records made by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "profile/loading/load.h"
#include "stacks/tree.h"

enum {
    THREADS = 4,
    CALLERS = 50,
    CALLEES = 400,
    IMAGE_START = 1234,
};

static struct stack_tree shared_tree;

static void *intern_all(void *ids)
{
    for (uint32_t index = 0; index < CALLERS * CALLEES; index++) {
        uint32_t caller = stack_tree_intern(&shared_tree, NO_STACK, 1, index % CALLERS);
        ((uint32_t *)ids)[index] = stack_tree_intern(&shared_tree, caller, 2, index / CALLERS);
    }
    return NULL;
}

static void threads_agree_on_one_id_for_each_stack(void **state)
{
    (void)state;
    static uint32_t ids[THREADS][CALLERS * CALLEES];
    GThread *threads[THREADS];
    for (int index = 0; index < THREADS; index++)
        threads[index] = g_thread_new(NULL, intern_all, ids[index]);
    for (int index = 0; index < THREADS; index++)
        g_thread_join(threads[index]);
    for (int index = 1; index < THREADS; index++)
        assert_memory_equal(ids[0], ids[index], sizeof ids[0]);
    struct id_map distinct = {0};
    for (uint32_t index = 0; index < CALLERS * CALLEES; index++)
        assert_int_equal(id_map_intern(&distinct, ids[0][index], index), index);
    id_map_deinit(&distinct);
    stack_tree_deinit(&shared_tree);
}

#define PUT_RECORD(out, type, ...)                                                                 \
    do {                                                                                           \
        const uint64_t fields[] = {__VA_ARGS__};                                                   \
        record_begin(out, type);                                                                   \
        for (size_t index = 0; index < G_N_ELEMENTS(fields); index++)                              \
            record_put_number(out, fields[index]);                                                 \
        record_end(out);                                                                           \
    } while (0)

/* One thread and one stack, at address 16 of module 1. */
static void begin_file(struct record_buffer *out)
{
    recording_put_header(out);
    record_image(out, &(struct image_record){.pid = 1, .start = IMAGE_START});
    record_metrics(out, (struct metric_record[]){{"cpu", "seconds"}, {"wall", "seconds"}}, 2);
    record_module(out, &(struct module_record){.id = 1, .path = "/model"});
    record_thread(out, &(struct thread_record){.tid = 1});
    PUT_RECORD(out, RECORD_STACKS, 1, 1, 1, 1, 16);
}

/* Probes found the thread at address 32 three times as long as at 48. */
static void put_probes(struct record_buffer *out, uint64_t start, uint64_t quarter)
{
    PUT_RECORD(out, RECORD_BLOCKED, start, 0, 1, 2, 1, 1, 32, 2, 1, 48, 9, /* Then the rows: */
               0, 1, 1, SAMPLE_BLOCKED, 0, 0, 3, 3 * quarter, 0,           /* */
               0, 1, 2, SAMPLE_BLOCKED, 0, 0, 1, quarter, 0);
}

static struct profile *load(struct record_buffer *file)
{
    struct profile *profile = profile_create();
    assert_true(
        profile_load_process(profile, "file", (struct byte_span){file->data, file->size}, NULL));
    record_buffer_deinit(file);
    return profile;
}

static uint64_t cost_at(const struct profile *profile, const char *metric, uint64_t address)
{
    const struct costs *costs = &profile->stack_costs;
    uint64_t sum = 0;
    for (size_t row = 0; row < costs->count; row++) {
        if (profile->locations[profile->nodes[costs->items[row]].location].address == address)
            sum += costs_value(costs, row, profile_find_metric(profile, metric));
    }
    return sum;
}

static void probes_share_out_the_measured_blocked_time(void **state)
{
    (void)state;
    const struct {
        enum ending ending;
        uint64_t probed, placed, unplaced;
    } cases[] = {
        {ENDING_EXIT, 3600, 4000, 0},   {ENDING_EXIT, 8000, 4000, 0},
        {ENDING_EXIT, 800, 1000, 3000}, {ENDING_SIGNAL, 8000, 8000, 0},
        {ENDING_EXIT, 0, 0, 4000},
    };
    for (size_t number = 0; number < G_N_ELEMENTS(cases); number++) {
        struct record_buffer file = {0};
        begin_file(&file);
        PUT_RECORD(&file, RECORD_SAMPLES, 8, 0, 1, SAMPLE_BLOCKED, 0, 0, 0, 4000, 0);
        put_probes(&file, IMAGE_START, 77);
        put_probes(&file, IMAGE_START, cases[number].probed / 4);
        put_probes(&file, IMAGE_START - 1, 99);
        record_ending(&file, &(struct end_record){.how = cases[number].ending});
        OWNED(profile) *profile = load(&file);
        assert_int_equal(cost_at(profile, "wall", 32), cases[number].placed / 4 * 3);
        assert_int_equal(cost_at(profile, "wall", 48), cases[number].placed / 4);
        assert_int_equal(cost_at(profile, "wall", MARKER_BLOCKED), cases[number].unplaced);
        assert_int_equal(cost_at(profile, "cpu", 32), 0);
    }
}

static void many_probes_do_not_stand_for_sleeps_that_they_missed(void **state)
{
    (void)state;
    struct record_buffer file = {0};
    begin_file(&file);
    PUT_RECORD(&file, RECORD_SAMPLES, 8, 0, 1, SAMPLE_BLOCKED, 0, 0, 0, 1500, 0);
    PUT_RECORD(&file, RECORD_BLOCKED, IMAGE_START, 0, 1, 1, 1, 1, 32, 9, /* Then the row: */
               0, 1, 1, SAMPLE_BLOCKED, 0, 0, 128, 128 * 10, 0);
    record_ending(&file, &(struct end_record){.how = ENDING_EXIT});
    OWNED(profile) *profile = load(&file);
    assert_int_equal(cost_at(profile, "wall", 32), 129 * 10);
    assert_int_equal(cost_at(profile, "wall", MARKER_BLOCKED), 1500 - 129 * 10);
}

static void rounding_loses_no_blocked_time(void **state)
{
    (void)state;
    struct record_buffer file = {0};
    begin_file(&file);
    PUT_RECORD(&file, RECORD_SAMPLES, 8, 0, 1, SAMPLE_BLOCKED, 0, 0, 0, 4001, 0);
    put_probes(&file, IMAGE_START, 2000);
    record_ending(&file, &(struct end_record){.how = ENDING_EXIT});
    OWNED(profile) *profile = load(&file);
    assert_int_equal(cost_at(profile, "wall", 32) + cost_at(profile, "wall", 48), 4001);
}

static void queueing_after_the_last_sample_is_not_blocked_time(void **state)
{
    (void)state;
    struct record_buffer file = {0};
    begin_file(&file);
    PUT_RECORD(&file, RECORD_SAMPLES, 8, 0, 1, SAMPLE_POINT, 0, 0, 10, 1000, 30, /* */
               0, 1, SAMPLE_CPU_TOTAL, 0, 0, 0, 1000, 0);
    PUT_RECORD(&file, RECORD_SAMPLES, 8, 0, 1, SAMPLE_POINT, 0, 0, 0, 0, 500, /* */
               0, 1, SAMPLE_RUNNING, 0, 0, 0, 0, 7);
    OWNED(profile) *profile = load(&file);
    assert_int_equal(cost_at(profile, "wall", 16), 1537);
    assert_int_equal(profile->threads[0].queued_after_sleeps, 507);
}

static void later_fields_and_kinds_are_skipped(void **state)
{
    (void)state;
    struct record_buffer file = {0};
    begin_file(&file);
    PUT_RECORD(&file, RECORD_SAMPLES, 9, 0, 1, 77, 0, 0, 5, 555, 0, 99, /* An unknown kind. */
               0, 1, SAMPLE_RUNNING, 0, 0, 2, 100, 30, 99);
    OWNED(profile) *profile = load(&file);
    assert_int_equal(profile->note_count, 0);
    assert_int_equal(profile->processes[0].samples, 2);
    assert_int_equal(cost_at(profile, "cpu", 16), 100);
    assert_int_equal(cost_at(profile, "wall", 16), 130);
}

static void a_stack_is_usable_only_once_it_is_defined(void **state)
{
    (void)state;
    for (int is_defined = 0; is_defined < 2; is_defined++) {
        struct record_buffer file = {0};
        begin_file(&file);
        PUT_RECORD(&file, RECORD_STACKS, 2, 2, 0, 2, 1, 64);
        if (is_defined)
            PUT_RECORD(&file, RECORD_STACKS, 2, 1, 1, 1, 80);
        PUT_RECORD(&file, RECORD_SAMPLES, 8, 0, 2, SAMPLE_RUNNING, 0, 0, 1, 100, 0);
        OWNED(profile) *profile = load(&file);
        assert_int_equal(cost_at(profile, "cpu", 80), is_defined ? 100 : 0);
        assert_int_equal(profile->note_count, is_defined ? 0 : 1);
    }
}

static void unsaved_samples_count_only_after_the_progress_that_they_name(void **state)
{
    (void)state;
    /* A new stack at address 80, and one row of 30 ns there, in a thread that the file lacks. */
    const uint8_t batch[] = {2, 1, 1, 1, 80, 1, 7, 0, 2, SAMPLE_RUNNING, 0, 0, 1, 30, 0};
    for (uint64_t progress = 500; progress <= 501; progress++) {
        struct record_buffer file = {0};
        begin_file(&file);
        PUT_RECORD(&file, RECORD_SAMPLES, 8, 0, 1, SAMPLE_RUNNING, 0, 0, 1, 100, 0);
        record_progress(&file, progress);
        record_begin(&file, RECORD_UNSAVED);
        record_put_number(&file, 500);
        record_put_number(&file, 9);
        record_put_span(&file, batch, sizeof batch);
        record_end(&file);
        OWNED(profile) *profile = load(&file);
        assert_int_equal(cost_at(profile, "cpu", 16), 100);
        assert_int_equal(cost_at(profile, "cpu", 80), progress == 500 ? 30 : 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_agree_on_one_id_for_each_stack),
        cmocka_unit_test(probes_share_out_the_measured_blocked_time),
        cmocka_unit_test(many_probes_do_not_stand_for_sleeps_that_they_missed),
        cmocka_unit_test(rounding_loses_no_blocked_time),
        cmocka_unit_test(queueing_after_the_last_sample_is_not_blocked_time),
        cmocka_unit_test(later_fields_and_kinds_are_skipped),
        cmocka_unit_test(a_stack_is_usable_only_once_it_is_defined),
        cmocka_unit_test(unsaved_samples_count_only_after_the_progress_that_they_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
