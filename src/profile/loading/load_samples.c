#include "profile/loading/load_samples.h"

#include <math.h>

#include "base/clock.h"
#include "profile/loading/event_samples.h"
#include "profile/loading/load_periods.h"
#include "profile/loading/openmp_stacks.h"
#include "profile/loading/period_sums.h"
#include "profile/loading/sample_weights.h"
#include "profile/loading/stack_table.h"
#include "recording/sample_records.h"
#include "support/array.h"

/* A thread's blocked time is known exactly, and the watcher's probes share it out. They miss short
 * sleeps, whose time must not go to long ones. So those at one place stand for at most one probe
 * more than they saw, and at most this factor; the rest stays without a caller. */
#define MOST_STRETCH 1.25

#define SLEEPERS "sleepers"

struct row {
    uint32_t whole;  /* The thread. */
    uint32_t thread; /* The one that gets its costs, or NO_ID if the cut leaves it out. */
    struct stack stack;
    enum sample_kind kind;
    enum activity activity;
    uint32_t region;
    uint64_t samples;
    uint64_t value;
    uint64_t waited;
};

struct thread_sums {
    uint32_t thread;
    struct sample_series time, events;
    uint64_t blocked; /* By the thread's own clocks. */
    uint64_t probed;
    uint64_t queued; /* The part of `blocked` in which it only lacked a processor. */
    struct period_sums periods;
};

struct sample_state {
    struct stack_table table;
    struct id_map thread_index;
    struct thread_sums *threads;
    uint32_t thread_count;
    struct byte_reader probes;  /* The rest of the latest RECORD_BLOCKED. */
    struct byte_reader unsaved; /* Likewise of RECORD_UNSAVED. */
    uint32_t cpu, wall;
};

static struct sample_state *state_of(struct image *image)
{
    void **state = &image->family_state[RECORD_FAMILY_SAMPLES / RECORD_FAMILY_SIZE];
    if (!*state) {
        struct sample_state *fresh = g_new0(struct sample_state, 1);
        fresh->cpu = profile_find_metric(image->profile, "cpu");
        fresh->wall = profile_find_metric(image->profile, "wall");
        *state = fresh;
    }
    return *state;
}

uint32_t image_stack(struct image *image, uint64_t id, struct byte_reader *fields)
{
    return find_stack(&state_of(image)->table, id, fields).node;
}

static struct thread_sums *thread_sums(struct image *image, uint32_t thread)
{
    struct sample_state *state = state_of(image);
    uint32_t index = id_map_intern(&state->thread_index, thread, state->thread_count);
    if (index == state->thread_count) {
        struct thread_sums fresh = {
            .thread = thread,
            .time = {.thread = thread, .metric = state->cpu, .wider_metric = state->wall},
            .events = {.thread = thread, .metric = image->metrics[0], .wider_metric = NO_ID}};
        array_append(state->threads, state->thread_count, fresh);
    }
    return &state->threads[index];
}

/* With all but its value. */
static size_t begin_row(struct image *image, const struct row *row)
{
    if (row->thread == NO_ID)
        return ROW_LEFT_OUT;
    struct costs *costs = &image->profile->stack_costs;
    uint32_t node = openmp_tidy_stack(image->profile, row->stack.node, row->activity, row->region);
    size_t index = costs_add_row(costs, node, row->thread, row->samples);
    costs_add(costs, index, state_of(image)->wall, row->waited);
    return index;
}

static struct period_sum *period_sum(struct image *image, const struct row *row)
{
    return period_sum_of(&thread_sums(image, row->whole)->periods, row->thread);
}

static void add_row(struct image *image, const struct row *row)
{
    const struct sample_state *state = state_of(image);
    struct period_sum *sum = period_sum(image, row);
    struct costs *costs = &image->profile->stack_costs;
    if (row->kind != SAMPLE_EVENT)
        sum->wall += row->value + row->waited;
    if (row->kind == SAMPLE_BLOCKED)
        sum->blocked += row->value;
    size_t index = begin_row(image, row);
    if (index == ROW_LEFT_OUT)
        return;
    double squares =
        row->samples ? (double)row->value * (double)row->value / (double)row->samples : 0;
    if (row->kind == SAMPLE_EVENT) {
        costs_add(costs, index, image->metrics[0], row->value);
        sum->event_squares += squares;
        return;
    }
    if (row->kind == SAMPLE_RUNNING) {
        costs_add(costs, index, state->cpu, row->value);
        sum->cpu_squares += squares;
        if (row->value == 0)
            image->profile->threads[row->thread].queued_after_sleeps += row->waited;
    }
    costs_add(costs, index, state->wall, row->value);
    sum->wall_squares += squares;
}

static void add_weighted_row(struct image *image, const struct row *row,
                             struct sample_series *series, enum sample_source source)
{
    /* Ticks only say where the kernel's points were. */
    bool is_time = row->kind == SAMPLE_POINT || row->kind == SAMPLE_KERNEL_POINT;
    struct period_sum *sum = period_sum(image, row);
    sum->wall += row->waited;
    sum->weight += is_time ? (double)row->value : 0;
    sample_series_add(series, (struct series_row){.row = begin_row(image, row),
                                                  .weight = row->value,
                                                  .samples = row->samples,
                                                  .source = source,
                                                  .is_complete = row->stack.is_complete});
}

static void refuse_event(struct image *image)
{
    struct metric *event = &image->profile->metrics[image->metrics[0]];
    event->is_miscounted = true;
    profile_add_note(image->profile, true,
                     "%s is left out, as its counter did not run all the time in every thread. "
                     "Keep the program on one kind of core, stop other users of the counters, or "
                     "raise ulimit -n.",
                     event->name);
}

static void take_row(struct image *image, const struct row *row)
{
    struct process *process = &image->profile->processes[image->process];
    struct thread_sums *thread = thread_sums(image, row->whole);
    switch (row->kind) {
    case SAMPLE_RUNNING:
    case SAMPLE_EVENT:
        add_row(image, row);
        if (row->thread != NO_ID) {
            process->samples += row->samples;
            process->complete_stacks += row->stack.is_complete ? row->samples : 0;
        }
        break;
    case SAMPLE_BLOCKED:
        thread->blocked += row->value;
        break;
    case SAMPLE_POINT:
        add_weighted_row(image, row, &thread->time, SOURCE_POINT);
        break;
    case SAMPLE_KERNEL_TICK:
        add_weighted_row(image, row, &thread->time, SOURCE_KERNEL_TICK);
        break;
    case SAMPLE_KERNEL_POINT:
        add_weighted_row(image, row, &thread->time, SOURCE_KERNEL_POINT);
        break;
    case SAMPLE_EVENT_POINT:
        add_weighted_row(image, row, &thread->events, SOURCE_POINT);
        break;
    case SAMPLE_CPU_TOTAL:
        thread->time.measured += row->value;
        thread->time.thread = row->thread;
        break;
    case SAMPLE_EVENT_TOTAL:
        thread->events.measured += row->value;
        thread->events.thread = row->thread;
        break;
    case SAMPLE_SQUARES:
        thread->time.squares += (double)row->value * MICROSECOND * MICROSECOND;
        break;
    case SAMPLE_IN_STEP:
        thread->time.in_step += row->value;
        break;
    case SAMPLE_KERNEL_IN_STEP:
        thread->time.kernel_in_step += row->value;
        break;
    case SAMPLE_START_PHASE:
        thread->time.start_cosine = cos(2 * G_PI * (double)row->value / PHASES);
        thread->time.start_sine = sin(2 * G_PI * (double)row->value / PHASES);
        thread->time.starts = 1;
        break;
    case SAMPLE_QUEUED:
        thread->queued += row->value;
        break;
    case SAMPLE_STILL_BLOCKED:
        break;
    case SAMPLE_EVENT_FAILURE:
        refuse_event(image);
        break;
    }
}

/* From the image's start. */
static uint64_t thread_birth(const struct image *image, uint32_t thread)
{
    uint64_t start = image->profile->processes[image->process].start;
    return MAX(image->profile->threads[thread].start, start) - start;
}

/* Reads the fields after the thread, of a row that has `width` in all. Returning the row
 * instead would stall on copying it, for a twentieth of a large job's reading. */
static void read_row(struct image *image, struct row *row, const struct stack_table *table,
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

static bool is_same_place(const struct row *left, const struct row *right)
{
    return left->stack.node == right->stack.node && left->whole == right->whole &&
           left->thread == right->thread && left->kind == right->kind &&
           left->activity == right->activity && left->region == right->region;
}

static void read_samples(struct image *image, struct byte_reader *fields)
{
    struct sample_state *state = state_of(image);
    uint64_t width = bytes_number(fields);
    /* A place's periods follow each other, and mostly become one row. */
    struct row rows[2] = {{.whole = NO_ID}}, *joined = &rows[0], *row = &rows[1];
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
            take_row(image, joined);
        joined = row;
        row = &rows[row == rows];
    }
    if (joined->whole != NO_ID)
        take_row(image, joined);
}

static void read_blocked(struct image *image, struct byte_reader *fields)
{
    struct process *process = &image->profile->processes[image->process];
    /* The watcher may have been overtaken by an exec. */
    if (bytes_number(fields) != process->start)
        return;
    uint64_t elapsed = bytes_number(fields);
    process->elapsed = MAX(process->elapsed, elapsed);
    state_of(image)->probes = *fields;
}

static void read_sample_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    struct sample_state *state = state_of(image);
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

static void add_sleeper(struct profile *profile, const struct row *row)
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
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    struct byte_reader *fields = &state->probes;
    struct stack_table table = {0};
    read_stacks(image, &table, fields);
    uint64_t width = bytes_number(fields);
    while (bytes_left(fields) > 0) {
        struct row row = {.whole = read_probed_thread(image, fields)};
        read_row(image, &row, table.count > 0 ? &table : &state->table, width - 1, fields);
        if (!fields->failed && row.kind == SAMPLE_STILL_BLOCKED)
            add_sleeper(image->profile, &row);
        if (!fields->failed && row.kind == SAMPLE_BLOCKED && row.value > 0) {
            g_array_append_val(rows, row);
            thread_sums(image, row.whole)->probed += row.value;
            period_sum(image, &row)->probed += row.value;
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
            struct row row = {.whole = read_probed_thread(image, &fields)};
            read_row(image, &row, &state->table, width - 1, &fields);
            if (!fields.failed)
                take_row(image, &row);
        }
    }
}

struct life {
    struct image *image;
    struct thread_sums *thread;
};

static void add_elapsed(void *context, struct period period, uint64_t elapsed)
{
    const struct life *life = context;
    uint32_t number = life->image->profile->threads[life->thread->thread].number;
    uint32_t thread = image_thread_during(life->image, number, period, &(struct byte_reader){0});
    period_sum_of(&life->thread->periods, thread)->elapsed += elapsed;
}

/* Sets `sleep` of each period: a thread's blocked time fills what its running leaves of them. So
 * its wall time in a phase is the phase's elapsed time, whichever sleeps the probes met. */
static void share_out_sleep(struct image *image, struct thread_sums *thread, uint64_t total)
{
    struct period_sums *periods = &thread->periods;
    if (!profile_tells_periods_apart(image->profile)) {
        period_sum_of(periods, thread->thread)->sleep = total;
        return;
    }
    uint64_t birth = thread_birth(image, thread->thread);
    uint64_t death = birth + total + thread->time.measured;
    double weight = 0, gaps = 0, seen = 0, life = 0;
    for (uint32_t index = 0; index < periods->count; index++) {
        death += periods->sums[index].wall;
        weight += periods->sums[index].weight;
    }
    image_visit_periods(image, birth, death, add_elapsed, &(struct life){image, thread});
    g_autofree double *rooms = g_new(double, periods->count + 1);
    for (uint32_t index = 0; index < periods->count; index++) {
        const struct period_sum *sum = &periods->sums[index];
        double running = weight > 0 ? sum->weight / weight * (double)thread->time.measured : 0;
        gaps += rooms[index] = MAX((double)sum->elapsed - (double)sum->wall - running, 0);
        seen += MIN(rooms[index], (double)sum->probed);
        life += (double)sum->elapsed;
    }
    /* Queueing counts with the next sample, and so leaves room in a period that had no sleep. The
     * sleep that probes saw therefore comes first. */
    double first = MIN(seen, (double)total);
    struct portions sleeps = {.total = total};
    for (uint32_t index = 0; index < periods->count && life > 0; index++) {
        struct period_sum *sum = &periods->sums[index];
        double probed = MIN(rooms[index], (double)sum->probed);
        double share =
            gaps > seen ? (rooms[index] - probed) / (gaps - seen) : (double)sum->elapsed / life;
        sum->sleep =
            take_portion(&sleeps, probed / MAX(seen, 1) * first + share * ((double)total - first));
    }
}

static void place_unseen_sleeps(struct image *image, const struct thread_sums *thread,
                                const struct period_sum *sum, uint64_t most_rounding)
{
    struct profile *profile = image->profile;
    struct row rest = {.whole = thread->thread, .thread = sum->thread, .kind = SAMPLE_BLOCKED};
    if (sum->last_placed && sum->sleep - sum->blocked <= most_rounding)
        rest = *sum->last_placed;
    else
        rest.stack.node = profile_intern_node(
            profile, NO_ID, profile_intern_address(profile, MARKER_MODULE, MARKER_BLOCKED));
    rest.samples = rest.waited = 0;
    rest.value = sum->sleep - sum->blocked;
    add_row(image, &rest);
}

static void place_blocked_time(struct image *image, struct sample_state *state)
{
    enum ending ending = image->profile->processes[image->process].ending;
    /* Otherwise the threads' own sums lack the time since each last ran. */
    bool is_settled = ending != ENDING_NONE && ending != ENDING_SIGNAL;
    g_autoptr(GArray) rows = read_probes(image, state);
    read_unsaved(image, state);
    for (uint32_t index = 0; index < state->thread_count; index++) {
        struct thread_sums *thread = &state->threads[index];
        thread->blocked = is_settled ? thread->blocked : MAX(thread->blocked, thread->probed);
        if (thread->blocked > 0)
            share_out_sleep(image, thread, thread->blocked);
    }
    for (unsigned index = 0; index < rows->len; index++) {
        struct row *row = &g_array_index(rows, struct row, index);
        struct period_sum *sum = period_sum(image, row);
        double most = MIN(MOST_STRETCH, 1 + 1 / (double)MAX(row->samples, 1));
        double stretch = MIN((double)sum->sleep / (double)sum->probed, most);
        row->value = (uint64_t)MIN((double)row->value * stretch, (double)INT64_MAX);
        sum->last_placed = row;
        add_row(image, row);
    }
    for (uint32_t index = 0; index < state->thread_count; index++) {
        const struct thread_sums *thread = &state->threads[index];
        for (uint32_t each = 0; each < thread->periods.count; each++) {
            if (thread->periods.sums[each].sleep > thread->periods.sums[each].blocked)
                place_unseen_sleeps(image, thread, &thread->periods.sums[each], rows->len);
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
    place_blocked_time(image, state);
    for (uint32_t index = 0; index < state->thread_count; index++)
        finish_thread(image->profile, state, &state->threads[index]);
    g_free(state->table.stacks);
    g_free(state->threads);
    id_map_deinit(&state->thread_index);
    g_free(state);
}

const struct family_loader sample_loader = {.read = read_sample_record, .finish = finish_samples};
