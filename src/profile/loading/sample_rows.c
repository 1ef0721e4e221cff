#include "profile/loading/sample_rows.h"

#include <math.h>

#include "base/clock.h"
#include "profile/loading/openmp_stacks.h"
#include "support/array.h"

struct sample_state *sample_state_of(struct image *image)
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

struct thread_sums *thread_sums_of(struct image *image, uint32_t thread)
{
    struct sample_state *state = sample_state_of(image);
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
static size_t begin_row(struct image *image, const struct sample_row *row)
{
    if (row->thread == NO_ID)
        return ROW_LEFT_OUT;
    struct costs *costs = &image->profile->stack_costs;
    uint32_t node = openmp_tidy_stack(image->profile, row->stack.node, row->activity, row->region);
    size_t index = costs_add_row(costs, node, row->thread, row->samples);
    costs_add(costs, index, sample_state_of(image)->wall, row->waited);
    return index;
}

struct period_sum *period_sum_of_row(struct image *image, const struct sample_row *row)
{
    return period_sum_of(&thread_sums_of(image, row->whole)->periods, row->thread);
}

void sample_row_add_costs(struct image *image, const struct sample_row *row)
{
    const struct sample_state *state = sample_state_of(image);
    struct period_sum *sum = period_sum_of_row(image, row);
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

static void add_weighted_row(struct image *image, const struct sample_row *row,
                             struct sample_series *series, enum sample_source source)
{
    /* Ticks only say where the kernel's points were. */
    bool is_time = row->kind == SAMPLE_POINT || row->kind == SAMPLE_KERNEL_POINT;
    struct period_sum *sum = period_sum_of_row(image, row);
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

void sample_row_take(struct image *image, const struct sample_row *row)
{
    struct process *process = &image->profile->processes[image->process];
    struct thread_sums *thread = thread_sums_of(image, row->whole);
    switch (row->kind) {
    case SAMPLE_RUNNING:
    case SAMPLE_EVENT:
        sample_row_add_costs(image, row);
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

uint64_t thread_birth(const struct image *image, uint32_t thread)
{
    uint64_t start = image->profile->processes[image->process].start;
    return MAX(image->profile->threads[thread].start, start) - start;
}
