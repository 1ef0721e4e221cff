#include "profile/loading/timeline.h"

#include <stdlib.h>

#include "profile/loading/load_openmp.h"
#include "profile/loading/load_periods.h"
#include "profile/loading/load_timeline.h"
#include "support/array.h"

static const uint64_t shortest_added_sleep = 10000000;

struct builder {
    const struct profile *profile;
    const struct timeline_data *data;
    const bool *threads;
    uint8_t *shifts; /* By process. */
};

static bool is_selected(const struct builder *builder, const struct stretch *stretch)
{
    return !builder->threads || builder->threads[stretch->thread];
}

static uint8_t *shift_of(const struct builder *builder, uint32_t thread)
{
    return &builder->shifts[builder->profile->threads[thread].process];
}

static size_t count_kept(const struct builder *builder, unsigned least_shift)
{
    size_t count = 0;
    for (size_t index = 0; index < builder->data->count; index++) {
        const struct stretch *stretch = &builder->data->stretches[index];
        count += is_selected(builder, stretch) &&
                 grid_holds_tick(stretch->start, stretch->end,
                                 MAX(least_shift, *shift_of(builder, stretch->thread)));
    }
    return count;
}

/* A process's early stretches may have been written before its grid grew coarser. */
static void choose_grids(const struct builder *builder, size_t slice_limit)
{
    const struct timeline_data *data = builder->data;
    unsigned least = GRID_SHIFT_LIMIT;
    for (size_t index = 0; index < data->count; index++) {
        uint8_t *shift = shift_of(builder, data->stretches[index].thread);
        *shift = MAX(*shift, data->stretches[index].shift);
        least = MIN(least, *shift);
    }
    least = MAX(least, data->least_shift);
    /* Every thread may keep one stretch, however coarse the grid. */
    slice_limit = MAX(slice_limit, 2 * (size_t)builder->profile->thread_count);
    while (least < GRID_SHIFT_LIMIT && count_kept(builder, least) > slice_limit)
        least++;
    for (uint32_t process = 0; process < builder->profile->process_count; process++)
        builder->shifts[process] = (uint8_t)MAX(builder->shifts[process], least);
}

static void add_slice(struct timeline_track *track, struct timeline_slice slice)
{
    struct timeline_slice *last =
        track->slice_count ? &track->slices[track->slice_count - 1] : NULL;
    if (last && slice.start < last->start + last->duration)
        return;
    if (last && slice.start == last->start + last->duration && slice.node == last->node &&
        slice.region == last->region && slice.activity == last->activity &&
        slice.is_blocked == last->is_blocked)
        last->duration += slice.duration;
    else
        array_append(track->slices, track->slice_count, slice);
}

static void place_stretch(struct timeline *timeline, const struct builder *builder,
                          const struct stretch *stretch)
{
    const struct profile *profile = builder->profile;
    const struct process *process = &profile->processes[profile->threads[stretch->thread].process];
    unsigned shift = *shift_of(builder, stretch->thread);
    uint64_t start = grid_tick(stretch->start, shift) << shift;
    uint64_t end = MIN(grid_tick(stretch->end, shift) << shift, process_lifetime(process));
    if (start >= end)
        return;
    struct timeline_slice slice = {
        .start = process->start - timeline->start + start,
        .duration = end - start,
        .node = stretch->node,
        .region = stretch->region == NO_ID ? NO_ID : region_function(profile, stretch->region),
        .activity = stretch->activity,
        .is_blocked = stretch->is_blocked};
    add_slice(&timeline->tracks[stretch->thread], slice);
    timeline->resolution = MAX(timeline->resolution, UINT64_C(1) << shift);
    timeline->duration = MAX(timeline->duration, slice.start + slice.duration);
}

struct life {
    uint64_t wall;
    uint64_t asleep;
    uint64_t longest_sleep;
    uint32_t sleep_node;
};

/* By thread. */
static struct life *measure_lives(const struct profile *profile)
{
    uint32_t cpu = profile_find_metric(profile, "cpu"), wall = profile_find_metric(profile, "wall");
    const struct costs *costs = &profile->stack_costs;
    struct life *lives = g_new0(struct life, profile->thread_count);
    for (size_t row = 0; wall != NO_ID && row < costs->count; row++) {
        struct life *life = &lives[costs->threads[row]];
        uint64_t time = costs_value(costs, row, wall);
        life->wall += time;
        if (costs_value(costs, row, cpu) > 0)
            continue;
        life->asleep += time;
        if (time > life->longest_sleep)
            *life = (struct life){life->wall, life->asleep, time, costs->items[row]};
    }
    return lives;
}

/* A sleep is recorded by the sample after it, so a thread that gets no more has a sleep missing. */
static void add_last_sleep(struct timeline *timeline, const struct profile *profile,
                           uint32_t thread, struct life life)
{
    const struct process *process = &profile->processes[profile->threads[thread].process];
    struct timeline_track *track = &timeline->tracks[thread];
    uint64_t start = MAX(profile->threads[thread].start, process->start) - timeline->start;
    uint64_t end = MIN(start + life.wall, process->start - timeline->start + process->elapsed);
    if (track->slice_count > 0) {
        const struct timeline_slice *last = &track->slices[track->slice_count - 1];
        start = last->start + last->duration;
    }
    uint64_t explained = profile->threads[thread].queued_after_sleeps;
    for (size_t index = 0; index < track->slice_count; index++)
        explained += track->slices[index].is_blocked ? track->slices[index].duration : 0;
    /* With no sleep left to show, the rest is work that no sample caught. */
    if (end < start + shortest_added_sleep || life.asleep < explained + (end - start) / 2)
        return;
    /* Only of a sleep that is most of the thread's life can we tell where it was. */
    uint32_t node = end - start > life.wall / 2 ? life.sleep_node : NO_ID;
    add_slice(track, (struct timeline_slice){start, end - start, node, NO_ID, .is_blocked = true});
    timeline->duration = MAX(timeline->duration, end);
}

static int compare_tracks(const void *left, const void *right, void *context)
{
    const struct profile *profile = context;
    uint32_t left_id = ((const struct timeline_track *)left)->thread;
    uint32_t right_id = ((const struct timeline_track *)right)->thread;
    const struct thread *first = &profile->threads[left_id], *second = &profile->threads[right_id];
    return compare_values(profile_thread_rank(profile, left_id),
                          profile_thread_rank(profile, right_id))
               ?: compare_values(id_pair(first->process, first->number),
                                 id_pair(second->process, second->number));
}

struct timeline *timeline_create(const struct profile *profile, const bool *threads,
                                 size_t slice_limit)
{
    const struct timeline_data *data = profile_timeline(profile) ?: &(struct timeline_data){0};
    g_autofree uint8_t *shifts = g_new0(uint8_t, profile->process_count);
    struct builder builder = {profile, data, threads, shifts};
    choose_grids(&builder, slice_limit);

    struct timeline *timeline = g_new0(struct timeline, 1);
    /* Its times are those of --from and --to, where the profile has those. */
    bool has_origin = profile->path_count == 1 && !profile_periods(profile)->lacks_slices;
    timeline->start = has_origin ? profile_periods(profile)->origin : UINT64_MAX;
    for (uint32_t process = 0; process < profile->process_count; process++)
        timeline->start = MIN(timeline->start, profile->processes[process].start);
    timeline->tracks = g_new0(struct timeline_track, profile->thread_count);
    for (size_t index = 0; index < data->count; index++)
        if (is_selected(&builder, &data->stretches[index]))
            place_stretch(timeline, &builder, &data->stretches[index]);

    g_autofree struct life *lives = measure_lives(profile);
    for (uint32_t thread = 0; thread < profile->thread_count; thread++) {
        if ((!threads || threads[thread]) && !profile_tells_periods_apart(profile))
            add_last_sleep(timeline, profile, thread, lives[thread]);
        timeline->tracks[thread].thread = thread;
        if (timeline->tracks[thread].slice_count > 0)
            timeline->tracks[timeline->track_count++] = timeline->tracks[thread];
    }
    if (timeline->track_count == 0) {
        timeline_destroy(timeline);
        return NULL;
    }
    qsort_r(timeline->tracks, timeline->track_count, sizeof *timeline->tracks, compare_tracks,
            (void *)profile);
    return timeline;
}

void timeline_destroy(struct timeline *timeline)
{
    for (uint32_t index = 0; index < timeline->track_count; index++)
        g_free(timeline->tracks[index].slices);
    g_free(timeline->tracks);
    g_free(timeline);
}

const char *timeline_state_name(const struct timeline_slice *slice)
{
    static const char *const names[] = {
        [ACTIVITY_WORKING] = "working",
        [ACTIVITY_OPENMP_WAIT] = "OpenMP wait",
        [ACTIVITY_OPENMP_IDLE] = "OpenMP idle",
        [ACTIVITY_OPENMP_LOCK_WAIT] = "OpenMP lock wait",
        [ACTIVITY_OPENMP_RUNTIME] = "OpenMP runtime",
        [ACTIVITY_MPI] = "MPI",
    };
    return slice->is_blocked && slice->activity == ACTIVITY_WORKING ? "blocked"
                                                                    : names[slice->activity];
}
