#include "profile/loading/load_samples.h"

#include "profile/loading/blocked_time.h"
#include "profile/loading/event_samples.h"
#include "profile/loading/load_periods.h"
#include "profile/loading/openmp_stacks.h"
#include "profile/loading/sample_rows.h"
#include "support/array.h"

#define SLEEPERS "sleepers"

uint32_t image_stack(struct image *image, uint64_t id, struct byte_reader *fields)
{
    return find_stack(&sample_state_of(image)->table, id, fields).node;
}

/* Reads the fields after the thread, of a row that has `width` in all. Returning the row
 * instead would stall on copying it, for a twentieth of a large job's reading. */
static void read_row(struct image *image, struct sample_row *row, const struct stack_table *table,
                     uint64_t width, struct byte_reader *fields)
{
    enum {
        WIDTH_WITHOUT_PERIOD = 8
    };
    row->stack = find_stack(table, bytes_number(fields), fields);
    row->kind = (enum sample_kind)bytes_number(fields);
    row->activity = (enum activity)bytes_number(fields);
    row->region = (uint32_t)bytes_number(fields);
    row->samples = bytes_number(fields);
    row->value = bytes_number(fields);
    row->waited = bytes_number(fields);
    bool has_period = width >= SAMPLE_ROW_WIDTH;
    struct period period = has_period ? read_period(fields) : (struct period){0};
    for (uint64_t column = has_period ? SAMPLE_ROW_WIDTH : WIDTH_WITHOUT_PERIOD;
         column < width && !fields->failed; column++)
        bytes_number(fields);
    if (width < WIDTH_WITHOUT_PERIOD || row->stack.node == NO_ID)
        bytes_fail(fields);
    row->thread = row->whole;
    if (fields->failed || !profile_tells_periods_apart(image->profile))
        return;
    /* A total says no more of when it arose than that the thread had begun. */
    if (period.slice == NO_SLICE)
        period.slice = image_slice_at(image, thread_birth(image, row->whole));
    row->thread =
        image_thread_during(image, image->profile->threads[row->whole].number, period, fields);
}

static bool is_same_place(const struct sample_row *left, const struct sample_row *right)
{
    return left->stack.node == right->stack.node && left->whole == right->whole &&
           left->thread == right->thread && left->kind == right->kind &&
           left->activity == right->activity && left->region == right->region;
}

static void read_samples(struct image *image, struct byte_reader *fields)
{
    struct sample_state *state = sample_state_of(image);
    uint64_t width = bytes_number(fields);
    /* A place's periods follow each other, and mostly become one row. */
    struct sample_row rows[2] = {{.whole = NO_ID}}, *joined = &rows[0], *row = &rows[1];
    while (bytes_left(fields) > 0) {
        row->whole = image_thread(image, bytes_number(fields), 0, fields);
        read_row(image, row, &state->table, width, fields);
        if (fields->failed)
            break;
        if (is_same_place(joined, row)) {
            joined->samples += row->samples;
            joined->value += row->value;
            joined->waited += row->waited;
            continue;
        }
        if (joined->whole != NO_ID)
            sample_row_take(image, joined);
        joined = row;
        row = &rows[row == rows];
    }
    if (joined->whole != NO_ID)
        sample_row_take(image, joined);
}

static void read_blocked(struct image *image, struct byte_reader *fields)
{
    struct process *process = &image->profile->processes[image->process];
    /* The watcher may have been overtaken by an exec. */
    if (bytes_number(fields) != process->start)
        return;
    uint64_t elapsed = bytes_number(fields);
    process->elapsed = MAX(process->elapsed, elapsed);
    sample_state_of(image)->probes = *fields;
}

static void read_sample_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    struct sample_state *state = sample_state_of(image);
    if (type == RECORD_STACKS)
        read_stacks(image, &state->table, fields);
    else if (type == RECORD_EVENT_SAMPLES)
        read_event_samples(image, &state->table, fields);
    else if (type == RECORD_LOST_SAMPLES)
        image->profile->processes[image->process].lost_samples += bytes_number(fields);
    else if (state->cpu == NO_ID || state->wall == NO_ID || image->metric_count == 0)
        bytes_fail(fields);
    else if (type == RECORD_SAMPLES)
        read_samples(image, fields);
    else if (type == RECORD_BLOCKED)
        read_blocked(image, fields);
    else if (type == RECORD_UNSAVED)
        state->unsaved = *fields;
}

/* A thread that has slept since its start may be known to the watcher alone. */
static uint32_t read_probed_thread(struct image *image, struct byte_reader *fields)
{
    struct profile *profile = image->profile;
    struct thread thread = {.process = image->process};
    thread.number = (uint32_t)bytes_number(fields);
    thread.tid = (uint32_t)bytes_number(fields);
    thread.start = profile->processes[image->process].start;
    uint32_t id = id_map_intern(&image->threads, thread.number, profile->thread_count);
    return id == profile->thread_count ? profile_add_thread(profile, thread) : id;
}

const GArray *profile_sleepers(const struct profile *profile)
{
    return profile_attachment(profile, SLEEPERS);
}

static void add_sleeper(struct profile *profile, const struct sample_row *row)
{
    if (profile->processes[profile->threads[row->whole].process].ending == ENDING_EXIT)
        return;
    if (!profile_sleepers(profile))
        profile_attach(profile, SLEEPERS, g_array_new(false, false, sizeof(struct sleeper)),
                       (GDestroyNotify)g_array_unref);
    struct sleeper sleeper = {
        row->whole, openmp_tidy_stack(profile, row->stack.node, row->activity, row->region),
        row->value};
    g_array_append_val(profile_attachment(profile, SLEEPERS), sleeper);
}

static GArray *read_probes(struct image *image, struct sample_state *state)
{
    GArray *rows = g_array_new(false, false, sizeof(struct sample_row));
    struct byte_reader *fields = &state->probes;
    struct stack_table table = {0};
    read_stacks(image, &table, fields);
    uint64_t width = bytes_number(fields);
    while (bytes_left(fields) > 0) {
        struct sample_row row = {.whole = read_probed_thread(image, fields)};
        read_row(image, &row, table.count > 0 ? &table : &state->table, width - 1, fields);
        if (!fields->failed && row.kind == SAMPLE_STILL_BLOCKED)
            add_sleeper(image->profile, &row);
        if (!fields->failed && row.kind == SAMPLE_BLOCKED && row.value > 0) {
            g_array_append_val(rows, row);
            thread_sums_of(image, row.whole)->probed += row.value;
            period_sum_of_row(image, &row)->probed += row.value;
        }
    }
    g_free(table.stacks);
    return rows;
}

/* The watcher's copy counts only if the process wrote nothing after what it follows. */
static void read_unsaved(struct image *image, struct sample_state *state)
{
    struct byte_reader *record = &state->unsaved;
    if (bytes_number(record) != image->progress)
        return;
    uint64_t width = bytes_number(record);
    struct byte_span batches = bytes_span(record);
    struct byte_reader fields = bytes_reader(batches.data, batches.size);
    while (bytes_left(&fields) > 0) {
        read_stacks(image, &state->table, &fields);
        for (uint64_t left = bytes_number(&fields); left > 0 && !fields.failed; left--) {
            struct sample_row row = {.whole = read_probed_thread(image, &fields)};
            read_row(image, &row, &state->table, width - 1, &fields);
            if (!fields.failed)
                sample_row_take(image, &row);
        }
    }
}

static void finish_thread(struct profile *profile, const struct sample_state *state,
                          struct thread_sums *sums)
{
    sample_series_finish(&sums->time, profile);
    sample_series_finish(&sums->events, profile);
    double blocked = (double)MAX(sums->blocked, 1);
    for (uint32_t index = 0; index < sums->periods.count; index++) {
        const struct period_sum *sum = &sums->periods.sums[index];
        if (sum->thread == NO_ID)
            continue;
        profile_add_weight_squares(profile, sum->thread, state->cpu, sum->cpu_squares);
        profile_add_weight_squares(profile, sum->thread, state->wall, sum->wall_squares);
        profile_add_weight_squares(profile, sum->thread, sums->events.metric, sum->event_squares);
        profile->threads[sum->thread].queued_after_sleeps +=
            (uint64_t)((double)sums->queued * ((double)sum->blocked / blocked));
    }
    period_sums_deinit(&sums->periods);
}

static void finish_samples(struct image *image)
{
    struct sample_state *state = image->family_state[RECORD_FAMILY_SAMPLES / RECORD_FAMILY_SIZE];
    if (!state)
        return;
    g_autoptr(GArray) probed = read_probes(image, state);
    read_unsaved(image, state);
    place_blocked_time(image, probed);
    for (uint32_t index = 0; index < state->thread_count; index++)
        finish_thread(image->profile, state, &state->threads[index]);
    g_free(state->table.stacks);
    g_free(state->threads);
    id_map_deinit(&state->thread_index);
    g_free(state);
}

const struct family_loader sample_loader = {.read = read_sample_record, .finish = finish_samples};
