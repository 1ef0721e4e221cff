#include "analysis/waits/gap_contents.h"

#include <math.h>

#include "analysis/view/own_code.h"
#include "profile/loading/load_mpi.h"
#include "profile/loading/load_waits.h"
#include "profile/tree/mpi_folding.h"
#include "support/array.h"
#include "support/grouping.h"

enum {
    ENOUGH_SAMPLES = 4,
    NEAR_CLASSES = 3,
    SLEEP_PER_CPU = 30,
};

/* The gaps of one site and length, in the whole run. */
struct gap {
    uint32_t site;
    double length, sampled, samples;
    double most_sleep;
};

/* A thread's sleeps outside MPI below one frame of own code. */
struct sleep {
    uint32_t frame; /* One of theirs. */
    double time;
};

struct gap_contents {
    const struct view *view;
    const struct mpi_data *mpi;
    const struct wait_data *data;
    struct id_map gap_ids;
    struct gap *gaps;
    uint32_t gap_count;
    struct grouping rows_by_gap;
    double *site_sleeps;
    struct sleep *sleeps;
    struct grouping sleeps_by_thread;
    struct gap_content content;
};

static double sleep_in(const struct gap *gap)
{
    double noise = gap->samples > 0 ? 2 * gap->sampled / sqrt(gap->samples) : 0;
    return CLAMP(gap->length - gap->sampled - noise, 0, gap->most_sleep);
}

static void gather_gaps(struct gap_contents *contents)
{
    const struct wait_data *data = contents->data;
    g_autofree uint32_t *ids = id_array_create(data->gap_count);
    for (uint32_t index = 0; index < data->gap_count; index++) {
        const struct gap_row *row = &data->gaps[index];
        struct gap fresh = {.site = row->site};
        uint32_t id = id_map_intern(&contents->gap_ids, id_pair(row->site, row->length_class),
                                    contents->gap_count);
        if (id == contents->gap_count)
            array_append(contents->gaps, contents->gap_count, fresh);
        uint32_t process =
            contents->view->profile->threads[contents->mpi->costs[row->site].thread].process;
        if (row->node != NO_ID) {
            ids[index] = row->time > 0 ? id : NO_ID;
            contents->gaps[id].sampled += (double)row->whole_time;
            contents->gaps[id].samples += (double)row->whole_count;
        } else if (process < data->clock_count) {
            contents->gaps[id].length += (double)row->whole_time * data->clocks[process].tick;
            contents->gaps[id].most_sleep += (double)row->whole_count;
        }
    }
    contents->rows_by_gap = grouping_create(ids, data->gap_count, contents->gap_count);
    for (uint32_t id = 0; id < contents->gap_count; id++)
        contents->site_sleeps[contents->gaps[id].site] += sleep_in(&contents->gaps[id]);
}

/* By frame. */
static bool *find_frames_in_calls(const struct view *view)
{
    g_autofree const char **names = mpi_function_names(view->profile);
    bool *is_inside = g_new0(bool, view->frame_count + 1);
    for (uint32_t id = 0; names && id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        is_inside[id] =
            names[frame->function] || (frame->parent != NO_ID && is_inside[frame->parent]);
    }
    return is_inside;
}

static void gather_sleeps(struct gap_contents *contents)
{
    const struct view *view = contents->view;
    const struct costs *costs = &view->profile->stack_costs;
    uint32_t cpu = profile_find_metric(view->profile, "cpu");
    uint32_t wall = profile_find_metric(view->profile, "wall");
    g_autofree uint32_t *own = view_own_frames(view);
    g_autofree bool *is_in_call = find_frames_in_calls(view);
    g_autofree uint32_t *threads = NULL;
    uint32_t count = 0, thread_count = 0;
    struct id_map ids = {0};
    for (size_t row = 0; cpu != NO_ID && wall != NO_ID && row < costs->count; row++) {
        uint32_t frame = view->item_frames[costs->items[row]];
        /* A sample may fall on the very instruction that sleeps. */
        if (costs_value(costs, row, cpu) > costs_value(costs, row, wall) / SLEEP_PER_CPU ||
            is_in_call[frame] || own[frame] == NO_ID)
            continue;
        uint32_t id = id_map_intern(&ids, id_pair(costs->threads[row], own[frame]), count);
        if (id == count) {
            array_append(contents->sleeps, count, (struct sleep){.frame = frame});
            array_append(threads, thread_count, costs->threads[row]);
        }
        contents->sleeps[id].time += (double)costs_value(costs, row, wall);
    }
    id_map_deinit(&ids);
    contents->sleeps_by_thread = grouping_create(threads, count, view->profile->thread_count);
}

struct gap_contents *gap_contents_create(const struct view *view)
{
    struct gap_contents *contents = g_new0(struct gap_contents, 1);
    contents->view = view;
    contents->mpi = profile_mpi(view->profile);
    contents->data = profile_waits(view->profile);
    contents->site_sleeps = g_new0(double, contents->mpi->cost_count + 1);
    gather_gaps(contents);
    gather_sleeps(contents);
    return contents;
}

void gap_contents_destroy(struct gap_contents *contents)
{
    id_map_deinit(&contents->gap_ids);
    grouping_deinit(&contents->rows_by_gap);
    grouping_deinit(&contents->sleeps_by_thread);
    g_free(contents->gaps);
    g_free(contents->site_sleeps);
    g_free(contents->sleeps);
    g_free(contents->content.parts);
    g_free(contents);
}

static void add_part(struct gap_contents *contents, uint32_t frame, double weight)
{
    struct gap_part part = {frame, weight};
    array_append(contents->content.parts, contents->content.part_count, part);
}

/* Stands in where nothing is known. */
static void add_calling_code(struct gap_contents *contents, const struct mpi_cost *cost)
{
    uint32_t call = contents->view->item_frames[cost->node];
    uint32_t caller = contents->view->frames[call].parent;
    add_part(contents, caller == NO_ID ? call : caller, 1);
}

static void add_samples(struct gap_contents *contents, uint32_t gap)
{
    for_each_member (index, contents->rows_by_gap, gap) {
        const struct gap_row *row = &contents->data->gaps[*index];
        add_part(contents, contents->view->item_frames[row->node], (double)row->time);
        contents->content.samples += (double)row->count;
    }
}

/* Scales the parts from `first` on so that they add up to `share`. */
static void scale_parts(struct gap_content *content, uint32_t first, double share)
{
    double sum = 0;
    for (uint32_t index = first; index < content->part_count; index++)
        sum += content->parts[index].share;
    for (uint32_t index = first; sum > 0 && index < content->part_count; index++)
        content->parts[index].share *= share / sum;
}

/* How many calls lie between a frame and the last function that its stack shares with another's. */
static int distance_to_fork(const struct view *view, uint32_t frame, uint32_t other)
{
    const struct frame *frames = view->frames;
    int distance = 0;
    uint32_t parent;
    while ((parent = frames[frame].parent) != NO_ID &&
           !(parent <= other && other < frames[parent].end)) {
        frame = parent;
        distance++;
    }
    while (frames[other].parent != parent && frames[other].parent != NO_ID)
        other = frames[other].parent;
    return distance + (frames[other].function != frames[frame].function);
}

/* Nothing records in which gap a sleep lay. The likeliest is one near the site, both in the code
 * and in its total time. */
static void add_sleeps(struct gap_contents *contents, const struct gap *gap)
{
    enum {
        SHARPNESS = 4,
        FURTHEST = 16,
    };
    struct gap_content *content = &contents->content;
    const struct mpi_cost *cost = &contents->mpi->costs[gap->site];
    uint32_t first = content->part_count, call = contents->view->item_frames[cost->node];
    double total = contents->site_sleeps[gap->site];
    for_each_member (id, contents->sleeps_by_thread, cost->thread) {
        struct sleep sleep = contents->sleeps[*id];
        int distance = MIN(distance_to_fork(contents->view, call, sleep.frame), FURTHEST);
        double nearness = ldexp(MIN(sleep.time / total, total / sleep.time), -distance);
        if (sleep.time > 0)
            add_part(contents, sleep.frame, sleep.time * pow(nearness, SHARPNESS));
    }
    bool is_placed = content->part_count > first;
    if (!is_placed)
        add_calling_code(contents, cost);
    double asleep = sleep_in(gap) / (sleep_in(gap) + gap->sampled);
    scale_parts(content, first, asleep);
    for (uint32_t index = 0; index < first; index++)
        content->parts[index].share *= 1 - asleep;
    content->samples = (1 - asleep) * content->samples + (is_placed ? asleep * ENOUGH_SAMPLES : 0);
}

struct gap_content gap_content(struct gap_contents *contents, uint32_t site, uint32_t length_class)
{
    struct gap_content *content = &contents->content;
    content->part_count = 0;
    content->samples = 0;
    /* Like lengths fill up a few samples; any length is better than none. */
    for (int step = 0; step < 2 * LENGTH_CLASSES &&
                       content->samples < (step <= 2 * NEAR_CLASSES ? ENOUGH_SAMPLES : 1);
         step++) {
        uint32_t near = length_class + (uint32_t)(step % 2 ? (step + 1) / 2 : -step / 2);
        uint32_t gap = id_map_find(&contents->gap_ids, id_pair(site, near));
        if (gap != NO_ID)
            add_samples(contents, gap);
    }
    if (content->part_count == 0)
        add_calling_code(contents, &contents->mpi->costs[site]);
    scale_parts(content, 0, 1);
    uint32_t gap = id_map_find(&contents->gap_ids, id_pair(site, length_class));
    if (gap != NO_ID && sleep_in(&contents->gaps[gap]) > 0)
        add_sleeps(contents, &contents->gaps[gap]);
    return *content;
}
