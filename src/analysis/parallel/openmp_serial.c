#include "analysis/parallel/openmp_serial.h"

#include <string.h>

#include "analysis/parallel/runtimes.h"
#include "analysis/view/own_code.h"
#include "analysis/view/regions.h"
#include "analysis/view/time_split.h"
#include "profile/loading/load_openmp.h"
#include "profile/markers.h"
#include "support/array.h"

static int compare_serial_functions(const void *left, const void *right)
{
    const struct serial_function *first = left, *second = right;
    return compare_values(second->time, first->time)
               ?: compare_values(first->function, second->function);
}

static bool is_unplaced(const struct function *function)
{
    return function->flags & FUNCTION_MARKER &&
           (strcmp(function->name, marker_name(MARKER_BLOCKED)) == 0 ||
            strcmp(function->name, marker_name(MARKER_KERNEL)) == 0 ||
            strcmp(function->name, marker_name(MARKER_UNATTRIBUTED)) == 0);
}

/* Samples may add up to more than was timed. And time without a stack may have passed inside
 * regions, so it gets only what the functions leave. */
static void fit_to_serial_time(const struct profile *profile, uint64_t *times, uint64_t serial)
{
    uint64_t placed = 0;
    for (uint32_t function = 0; function < profile->function_count; function++)
        placed += is_unplaced(&profile->functions[function]) ? 0 : times[function];
    uint64_t left = serial - MIN(serial, placed);
    for (uint32_t function = 0; function < profile->function_count; function++) {
        if (is_unplaced(&profile->functions[function])) {
            times[function] = MIN(times[function], left);
            left -= times[function];
        } else if (placed > serial) {
            times[function] = scaled_count(times[function], (double)serial / (double)placed);
        }
    }
}

/* By thread id. */
static bool *find_forkers(const struct profile *profile, const bool *processes)
{
    const struct openmp_data *data = profile_openmp(profile);
    bool *is_forker = g_new0(bool, profile->thread_count + 1);
    for (uint32_t index = 0; index < data->process_count; index++)
        is_forker[data->processes[index].forker] = processes[data->processes[index].process];
    for (uint32_t thread = 0; thread < profile->thread_count; thread++)
        is_forker[thread] = is_forker[profile->threads[thread].whole];
    return is_forker;
}

/* By frame: the wall time of the forking threads, within the focus. */
static uint64_t *forkers_time(const struct view *view, const bool *processes)
{
    const struct costs *costs = view->costs;
    uint32_t wall = profile_find_metric(view->profile, "wall");
    g_autofree bool *is_forker = find_forkers(view->profile, processes);
    uint64_t *times = g_new0(uint64_t, view->frame_count + 1);
    for (size_t row = 0; wall != NO_ID && view->measure.is_sampled && row < costs->count; row++) {
        uint32_t frame = view_row_frame(view, row);
        if (is_forker[costs->threads[row]] && view_in_focus(view, frame))
            times[frame] += costs_value(costs, row, wall);
    }
    return times;
}

void openmp_find_serial_functions(struct openmp_analysis *analysis, const struct view *view,
                                  const bool *processes)
{
    view = view_whole(view);
    const struct profile *profile = view->profile;
    g_autofree uint64_t *by_frame = forkers_time(view, processes);
    g_autofree uint32_t *regions = view_frame_regions(view);
    g_autofree uint8_t *uses = time_uses_by_frame(view);
    g_autofree uint32_t *own_frames = analysis->is_in_own_terms ? view_own_frames(view) : NULL;
    g_autofree uint64_t *times = g_new0(uint64_t, profile->function_count + 1);
    for (uint32_t frame = 0; frame < view->frame_count; frame++) {
        uint32_t charged = own_frames && own_frames[frame] != NO_ID ? own_frames[frame] : frame;
        /* Starting a team is the region's time, though its body is not on the stack yet. */
        if (regions[frame] == NO_ID && uses[frame] != TIME_OPENMP_OVERHEAD)
            times[view->frames[charged].function] += by_frame[frame];
    }
    fit_to_serial_time(profile, times, analysis->serial * analysis->ranks);
    for (uint32_t function = 0; function < profile->function_count; function++)
        if (times[function] >= analysis->ranks)
            array_append(analysis->serial_functions, analysis->serial_function_count,
                         (struct serial_function){function, times[function] / analysis->ranks});
    array_sort(analysis->serial_functions, analysis->serial_function_count,
               compare_serial_functions);
}

struct untimed_focus openmp_untimed_focus(const struct view *view, const bool *processes)
{
    g_autofree uint64_t *times = forkers_time(view, processes);
    g_autofree uint32_t *regions = view_frame_regions(view);
    g_autofree bool *is_in_mpi = frames_in_mpi(view);
    g_autofree bool *is_timed = g_new0(bool, view->frame_count + 1);
    struct untimed_focus focus = {0};
    for (uint32_t frame = 0; frame < view->frame_count; frame++) {
        uint32_t parent = view->frames[frame].parent;
        bool is_outermost = parent == NO_ID || regions[parent] == NO_ID;
        is_timed[frame] = is_outermost ? view_in_focus(view, frame) : is_timed[parent];
        if (regions[frame] == NO_ID) {
            focus.serial += times[frame];
            focus.serial_in_mpi += is_in_mpi[frame] ? times[frame] : 0;
        } else if (!is_timed[frame]) {
            focus.in_other_regions += times[frame];
        }
    }
    return focus;
}
