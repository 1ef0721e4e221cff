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
    FURTHEST_CLASS = 3,
};

/* The gaps of one site and length, in the whole run. */
struct gap {
    uint32_t thread;
    double length, sampled, samples;
};

/* A thread's sleeps outside MPI. */
struct sleeper {
    double placed, unplaced; /* With own code on their stack, and without. */
    double missed;           /* By the samples of all its gaps. */
};

struct gap_contents {
    const struct view *view;
    const struct mpi_data *mpi;
    const struct wait_data *data;
    struct id_map gap_ids;
    struct gap *gaps;
    uint32_t gap_count;
    struct grouping rows_by_gap;
    struct sleeper *sleepers;         /* By thread. */
    struct grouping sleeps_by_thread; /* Rows of the profile's costs, of those that are placed. */
    uint32_t wall;
    struct gap_content content;
};

static double missed_time(const struct gap *gap)
{
    double noise = gap->samples > 0 ? 2 * gap->sampled / sqrt(gap->samples) : 0;
    return MAX(0, gap->length - gap->sampled - noise);
}

static void gather_gaps(struct gap_contents *contents)
{
    const struct wait_data *data = contents->data;
    g_autofree uint32_t *ids = id_array_create(data->gap_count);
    for (uint32_t index = 0; index < data->gap_count; index++) {
        const struct gap_row *row = &data->gaps[index];
        struct gap fresh = {.thread = contents->mpi->costs[row->site].thread};
        uint32_t id = id_map_intern(&contents->gap_ids, id_pair(row->site, row->length_class),
                                    contents->gap_count);
        if (id == contents->gap_count)
            array_append(contents->gaps, contents->gap_count, fresh);
        uint32_t process = contents->view->profile->threads[fresh.thread].process;
        if (row->node != NO_ID) {
            ids[index] = row->time > 0 ? id : NO_ID;
            contents->gaps[id].sampled += (double)row->whole_time;
            contents->gaps[id].samples += (double)row->whole_count;
        } else if (process < data->clock_count) {
            contents->gaps[id].length += (double)row->whole_time * data->clocks[process].tick;
        }
    }
    contents->rows_by_gap = grouping_create(ids, data->gap_count, contents->gap_count);
    for (uint32_t id = 0; id < contents->gap_count; id++)
        contents->sleepers[contents->gaps[id].thread].missed += missed_time(&contents->gaps[id]);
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
    g_autofree uint32_t *own = view_own_frames(view);
    g_autofree bool *is_in_call = find_frames_in_calls(view);
    g_autofree uint32_t *threads = id_array_create(costs->count);
    for (size_t row = 0; cpu != NO_ID && contents->wall != NO_ID && row < costs->count; row++) {
        uint32_t frame = view->item_frames[costs->items[row]];
        if (costs_value(costs, row, cpu) > 0 || is_in_call[frame])
            continue;
        struct sleeper *sleeper = &contents->sleepers[costs->threads[row]];
        *(own[frame] == NO_ID ? &sleeper->unplaced : &sleeper->placed) +=
            (double)costs_value(costs, row, contents->wall);
        threads[row] = own[frame] == NO_ID ? NO_ID : costs->threads[row];
    }
    contents->sleeps_by_thread =
        grouping_create(threads, costs->count, view->profile->thread_count);
}

struct gap_contents *gap_contents_create(const struct view *view)
{
    struct gap_contents *contents = g_new0(struct gap_contents, 1);
    contents->view = view;
    contents->mpi = profile_mpi(view->profile);
    contents->data = profile_waits(view->profile);
    contents->sleepers = g_new0(struct sleeper, view->profile->thread_count + 1);
    contents->wall = profile_find_metric(view->profile, "wall");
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
    g_free(contents->sleepers);
    g_free(contents->content.parts);
    g_free(contents);
}

static void add_part(struct gap_contents *contents, uint32_t node, double time)
{
    struct gap_part part = {contents->view->item_frames[node], time};
    array_append(contents->content.parts, contents->content.part_count, part);
}

static void add_samples(struct gap_contents *contents, uint32_t gap)
{
    for_each_member (index, contents->rows_by_gap, gap) {
        const struct gap_row *row = &contents->data->gaps[*index];
        add_part(contents, row->node, (double)row->time);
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

static double sleeping_share(const struct gap_contents *contents, uint32_t id)
{
    const struct gap *gap = &contents->gaps[id];
    const struct sleeper *sleeper = &contents->sleepers[gap->thread];
    double missed = missed_time(gap);
    if (!(missed > 0 && sleeper->placed > 0))
        return 0;
    double asleep = missed * MIN(1, (sleeper->placed + sleeper->unplaced) / sleeper->missed);
    return asleep / (asleep + gap->sampled);
}

struct gap_content gap_content(struct gap_contents *contents, uint32_t site, uint32_t length_class)
{
    struct gap_content *content = &contents->content;
    content->part_count = 0;
    content->samples = 0;
    for (int step = 0; step <= 2 * FURTHEST_CLASS && content->samples < ENOUGH_SAMPLES; step++) {
        uint32_t near = length_class + (uint32_t)(step % 2 ? (step + 1) / 2 : -step / 2);
        uint32_t gap = id_map_find(&contents->gap_ids, id_pair(site, near));
        if (gap != NO_ID)
            add_samples(contents, gap);
    }
    const struct mpi_cost *cost = &contents->mpi->costs[site];
    if (content->part_count == 0) {
        uint32_t call = contents->view->item_frames[cost->node];
        uint32_t caller = contents->view->frames[call].parent;
        struct gap_part part = {caller == NO_ID ? call : caller, 1};
        array_append(content->parts, content->part_count, part);
    }
    uint32_t gap = id_map_find(&contents->gap_ids, id_pair(site, length_class));
    double asleep = gap == NO_ID ? 0 : sleeping_share(contents, gap);
    scale_parts(content, 0, 1 - asleep);
    if (!(asleep > 0))
        return *content;

    const struct costs *costs = &contents->view->profile->stack_costs;
    uint32_t running_parts = content->part_count;
    for_each_member (row, contents->sleeps_by_thread, cost->thread) {
        add_part(contents, costs->items[*row], (double)costs_value(costs, *row, contents->wall));
        content->samples += asleep * (double)MAX(costs->tallies[*row], 1);
    }
    scale_parts(content, running_parts, asleep);
    return *content;
}
