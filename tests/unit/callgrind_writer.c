/* Whatever the options, a written Callgrind file reads back as the profile that it was made from.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/mman.h>

#include "formats/callgrind/write.h"
#include "formats/input.h"

enum {
    FUNCTIONS = 6,
    FILES = 3,
    LINES = 200,
    THREADS = 2,
    ROWS = 300,
};

static uint32_t random_location(struct profile *profile, GRand *random)
{
    uint32_t function = (uint32_t)g_rand_int_range(random, 0, FUNCTIONS);
    uint32_t line = (uint32_t)g_rand_int_range(random, 1, LINES);
    return profile_intern_location(profile, (struct location){(UINT64_C(1) << 40) + 3 * line,
                                                              profile->functions[function].module,
                                                              function, line % FILES, line, NO_ID});
}

static struct profile *random_profile(GRand *random)
{
    static const char *const paths[FILES] = {"a.c", "(1) b.c", "c d.h"};
    struct profile *profile = profile_create();
    profile_intern_metric(profile, "Ir", NULL);
    profile_intern_metric(profile, "Dr", NULL);
    for (int file = 0; file < FILES; file++)
        profile_intern_file(profile, paths[file]);
    for (uint32_t id = 0; id < FUNCTIONS; id++) {
        uint32_t module = profile_intern_module(profile, (struct module){.path = paths[id % 2]});
        g_autofree char *name = g_strdup_printf("f%u", id);
        profile_intern_function(
            profile, (struct function){.name = name, .module = module, .file = id % FILES});
    }
    uint32_t process = profile_add_process(profile, (struct process){.rank = NO_ID});
    for (uint32_t number = 0; number < THREADS; number++)
        profile_add_thread(profile, (struct thread){.process = process, .number = number});

    for (uint32_t index = 0; index < ROWS; index++) {
        uint32_t thread = index % THREADS, site = random_location(profile, random);
        costs_add(&profile->self_costs, costs_add_row(&profile->self_costs, site, thread, 0),
                  index % 3 == 0, g_rand_int(random));
        site = index % 4 ? site : random_location(profile, random);
        uint32_t target = random_location(profile, random);
        size_t row = costs_add_row(&profile->call_costs, profile_intern_edge(profile, site, target),
                                   thread, index + 1);
        costs_add(&profile->call_costs, row, 0, g_rand_int(random));
        if (profile->locations[site].function == profile->locations[target].function)
            profile_add_jump(profile, (struct jump){site, target, thread, true, 1, index + 1});
    }
    return profile;
}

/* Sums of these differ if a cost moves to another place, whatever the order of the rows. */
static uint64_t mark_of(const struct profile *profile, uint32_t id, uint32_t thread,
                        const struct callgrind_options *options)
{
    const struct location *location = &profile->locations[id];
    g_autofree char *text = g_strdup_printf(
        "%s %u %s:%u %" G_GUINT64_FORMAT, profile->functions[location->function].name,
        options->is_cachegrind ? 0 : profile->threads[thread].number,
        options->without_lines ? "" : profile_file_path(profile, location->file),
        options->without_lines ? 0 : location->line,
        options->with_addresses ? location->address : 0);
    return g_str_hash(text);
}

static uint64_t fingerprint(const struct profile *profile, const struct callgrind_options *options)
{
    const struct costs *self = &profile->self_costs, *calls = &profile->call_costs;
    uint64_t sum = 0;
    for (size_t row = 0; row < self->count; row++) {
        sum += mark_of(profile, self->items[row], self->threads[row], options) *
               (costs_value(self, row, 0) + 3 * costs_value(self, row, 1));
    }
    for (size_t row = 0; row < calls->count && !options->is_cachegrind; row++) {
        const struct edge *edge = &profile->edges[calls->items[row]];
        const struct function *callee =
            &profile->functions[profile->locations[edge->target].function];
        sum += mark_of(profile, edge->site, calls->threads[row], options) *
               (g_str_hash(callee->name) + g_str_hash(profile->modules[callee->module].path) +
                g_str_hash(profile->files[callee->file].path)) *
               (costs_value(calls, row, 0) + calls->tallies[row]);
    }
    for (uint32_t id = 0; id < profile->jump_count && options->with_jumps; id++) {
        const struct jump *jump = &profile->jumps[id];
        sum += mark_of(profile, jump->source, jump->thread, options) * jump->executed +
               mark_of(profile, jump->target, jump->thread, options) * jump->taken;
    }
    return sum;
}

/* Each thread becomes a part. Cachegrind's files have only one. */
static void check_round_trip(const struct profile *profile, const struct callgrind_options *options)
{
    OWNED(view) *view = view_create(profile, &(struct selection){0}, NULL);
    FILE *file = fdopen(memfd_create("callgrind", 0), "w");
    for (uint32_t thread = 0; thread < (options->is_cachegrind ? 1 : THREADS); thread++) {
        const bool threads[THREADS] = {thread == 0, thread == 1};
        callgrind_write(file, view, options,
                        &(struct callgrind_part){.continues_file = thread > 0,
                                                 .threads = options->is_cachegrind ? NULL : threads,
                                                 .thread = thread + 1});
    }
    fflush(file);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(file));
    OWNED(profile) *read = profile_create();
    assert_true(profile_open(read, (const char *[]){path, NULL}, NULL, NULL));
    fclose(file);
    assert_string_equal(read->engine, options->is_cachegrind ? "cachegrind" : "callgrind");
    assert_int_equal(read->note_count, 0);
    assert_int_equal(fingerprint(read, options), fingerprint(profile, options));
}

static void every_combination_of_options_reads_back(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (unsigned bits = 0; bits < 32; bits++) {
        OWNED(profile) *profile = random_profile(random);
        check_round_trip(profile, &(struct callgrind_options){.with_addresses = bits & 1,
                                                              .without_lines = bits & 2,
                                                              .with_jumps = bits & 4,
                                                              .plain_names = bits & 8,
                                                              .plain_positions = bits & 16});
        check_round_trip(profile, &(struct callgrind_options){.is_cachegrind = true});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_combination_of_options_reads_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
