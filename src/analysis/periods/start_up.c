#include "analysis/periods/start_up.h"

#include <string.h>

#include "analysis/view/own_code.h"
#include "profile/line_key.h"
#include "profile/loading/load_periods.h"
#include "profile/loading/timeline.h"
#include "support/array.h"

enum {
    SLICES_LOOKED_AT = 20000,
    /* So often must the run come back to a function for that to be a loop. */
    LEAST_RETURNS = 8,
};

/* Of the run, that its main work must take. */
static const double least_main_share = 0.25;

static bool has_ranks(const struct profile *profile)
{
    return profile->world_size > 0;
}

GArray *list_phases(const struct profile *profile)
{
    const struct periods *periods = profile_periods(profile);
    GArray *phases = g_array_new(false, true, sizeof(struct phase_time));
    struct id_map places = {0};
    for (unsigned index = 0; index < periods->phases->len; index++) {
        id_map_intern(&places, (uintptr_t)periods->phases->pdata[index], index);
        g_array_append_val(phases, (struct phase_time){.name = periods->phases->pdata[index]});
    }
    for (const struct period_time *time = periods->times;
         time < periods->times + periods->time_count; time++) {
        struct phase_time *phase =
            &g_array_index(phases, struct phase_time, id_map_find(&places, (uintptr_t)time->phase));
        if (!has_ranks(profile) || profile->processes[time->process].rank != NO_ID)
            phase->elapsed = MAX(phase->elapsed, time->elapsed);
    }
    id_map_deinit(&places);
    return phases;
}

/* MPI_Pcontrol(0) turns profiling off. */
static bool is_start_up_name(const char *name)
{
    return strcmp(name, "level 0") == 0 ||
           g_regex_match_simple("^(start|init|set.?up)", name, G_REGEX_CASELESS, 0);
}

static struct start_up find_in_phases(const GArray *phases)
{
    struct start_up found = {.location = NO_ID};
    uint64_t all = 0;
    for (unsigned index = 0; index < phases->len; index++) {
        const struct phase_time *phase = &g_array_index(phases, struct phase_time, index);
        all += phase->elapsed;
        if (found.phase_count == index && is_start_up_name(phase->name)) {
            found.elapsed += phase->elapsed;
            found.phase_count++;
        }
    }
    found.end = found.elapsed;
    found.share = (double)found.elapsed / (double)MAX(all, 1);
    /* Phases that cover little are islands in a run that is otherwise unmarked. */
    return (double)(all - found.elapsed) > 0.1 * (double)all ? found : (struct start_up){0};
}

/* From the first to the last time that one line ran, in one calling context. */
struct span {
    uint64_t start, end;
    uint32_t returns; /* To its function, from another. */
};

struct survey {
    const struct profile *profile;
    struct span *spans;
    uint32_t span_count;
    struct id_map functions, lines;
};

/* A stack that starts with a marker does not say where the program was. */
static bool is_placed(const struct profile *profile, uint32_t node)
{
    while (node != NO_ID && profile->nodes[node].parent != NO_ID)
        node = profile->nodes[node].parent;
    return node != NO_ID &&
           profile->locations[profile->nodes[node].location].module != MARKER_MODULE;
}

static void survey_track(struct survey *survey, const struct timeline_track *track)
{
    const struct profile *profile = survey->profile;
    uint32_t previous = NO_ID;
    for (const struct timeline_slice *slice = track->slices;
         slice < track->slices + track->slice_count; slice++) {
        if (!is_placed(profile, slice->node))
            continue;
        const struct node *node = &profile->nodes[slice->node];
        const struct location *location = &profile->locations[node->location];
        uint32_t known = survey->functions.count;
        uint32_t function =
            id_map_intern(&survey->functions, id_pair(node->parent, location->function), known);
        uint32_t index =
            id_map_intern(&survey->lines, id_pair(function, location->line), survey->span_count);
        if (index == survey->span_count)
            array_append(survey->spans, survey->span_count, (struct span){.start = slice->start});
        struct span *span = &survey->spans[index];
        span->start = MIN(span->start, slice->start);
        span->end = MAX(span->end, slice->start + slice->duration);
        span->returns += function < known && function != previous;
        previous = function;
    }
}

static int compare_starts(const void *left, const void *right)
{
    return compare_values(((const struct span *)left)->start, ((const struct span *)right)->start);
}

/* Spans that overlap form a stage, whose code runs in no other. The main work is the last long
 * stage that is a loop, or else the last long one. */
static uint64_t find_main_start(struct survey *survey, uint64_t duration)
{
    /* Ranks leave a stage at different times, and time in the kernel is shown at a recent place. */
    const uint64_t slack = duration / 8;
    array_sort(survey->spans, survey->span_count, compare_starts);
    struct span main = {0};
    for (uint32_t next = 0; next < survey->span_count;) {
        struct span stage = survey->spans[next++];
        for (; next < survey->span_count && survey->spans[next].start + slack < stage.end; next++) {
            stage.end = MAX(stage.end, survey->spans[next].end);
            stage.returns += survey->spans[next].returns;
        }
        if ((double)(stage.end - stage.start) >= least_main_share * (double)duration &&
            (stage.returns >= LEAST_RETURNS || main.returns < LEAST_RETURNS))
            main = stage;
    }
    return main.start;
}

static uint32_t find_costliest_line(const struct profile *profile, const struct timeline *timeline,
                                    uint64_t end)
{
    struct id_map lines = {0};
    g_autofree uint64_t *times = g_new0(uint64_t, profile->location_count + 1);
    uint32_t best = NO_ID;
    for (uint32_t index = 0; index < timeline->track_count; index++) {
        const struct timeline_track *track = &timeline->tracks[index];
        for (const struct timeline_slice *slice = track->slices;
             slice < track->slices + track->slice_count && slice->start < end; slice++) {
            uint32_t own = slice->node == NO_ID || slice->activity != ACTIVITY_WORKING
                               ? NO_ID
                               : own_call_of_node(profile, slice->node).location;
            if (own == NO_ID)
                continue;
            own = id_map_intern(&lines, line_key(profile, own), own);
            times[own] += slice->duration;
            best = best == NO_ID || times[own] > times[best] ? own : best;
        }
    }
    id_map_deinit(&lines);
    return best;
}

struct start_up find_unmarked_start_up(const struct profile *profile)
{
    g_autofree bool *is_main = g_new(bool, profile->thread_count + 1);
    for (uint32_t id = 0; id < profile->thread_count; id++)
        is_main[id] = profile->threads[id].number == 0 &&
                      (!has_ranks(profile) || profile_thread_rank(profile, id) != NO_ID);
    OWNED(timeline) *timeline = timeline_create(profile, is_main, SLICES_LOOKED_AT);
    if (!timeline)
        return (struct start_up){0};
    struct survey survey = {.profile = profile};
    for (uint32_t index = 0; index < timeline->track_count; index++)
        survey_track(&survey, &timeline->tracks[index]);
    uint64_t begin = UINT64_MAX;
    for (uint32_t id = 0; id < profile->process_count; id++)
        begin = MIN(begin, profile->processes[id].start - timeline->start);
    uint64_t length = timeline->duration - MIN(begin, timeline->duration);
    uint64_t end = MAX(find_main_start(&survey, length), begin);
    g_free(survey.spans);
    id_map_deinit(&survey.functions);
    id_map_deinit(&survey.lines);
    return (struct start_up){.elapsed = end - begin,
                             .share = (double)(end - begin) / (double)MAX(length, 1),
                             .end = end,
                             .location = find_costliest_line(profile, timeline, end)};
}

struct start_up find_start_up(const struct profile *profile)
{
    if (!profile_is_sampled(profile))
        return (struct start_up){0};
    g_autoptr(GArray) phases = list_phases(profile);
    struct start_up found = find_in_phases(phases);
    return found.phase_count ? found : find_unmarked_start_up(profile);
}
