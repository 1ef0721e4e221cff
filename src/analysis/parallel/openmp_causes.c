#include "analysis/parallel/openmp_causes.h"

#include <math.h>

#include "analysis/view/regions.h"
#include "analysis/view/thread_times.h"
#include "analysis/waits/culprits.h"
#include "base/clock.h"
#include "profile/loading/load_openmp.h"
#include "support/array.h"
#include "support/grouping.h"

/* Standard errors, for 95% confidence. */
static const double confidence = 1.96;

/* What one piece of code did in one region, summed over ranks. */
struct suspect {
    uint32_t region;
    struct culprit culprit;
    double excess, variance; /* Of the last thread over the mean, while running. */
    double asleep;           /* In all threads. */
    double most;             /* The largest part, whose line stands for the piece. */
};

struct inquiry {
    const struct openmp_analysis *analysis;
    const struct view *view;
    const struct culprit *culprits;
    struct id_map ids;
    struct suspect *suspects;
    uint32_t suspect_count;
    struct barrier_cause *causes;
    uint32_t cause_count;
};

static struct suspect *find_suspect(struct inquiry *inquiry, uint32_t region, uint32_t frame,
                                    double amount)
{
    struct culprit culprit = inquiry->culprits[frame];
    uint32_t id = id_map_intern(&inquiry->ids, id_pair(region, culprit.id), inquiry->suspect_count);
    if (id == inquiry->suspect_count)
        array_append(inquiry->suspects, inquiry->suspect_count,
                     (struct suspect){.region = region, .culprit = culprit});
    struct suspect *suspect = &inquiry->suspects[id];
    if (amount > suspect->most) {
        suspect->most = amount;
        suspect->culprit = culprit;
    }
    return suspect;
}

static void add_running(struct inquiry *inquiry)
{
    const struct view *view = inquiry->view;
    const struct openmp_data *data = profile_openmp(view->profile);
    for (const struct openmp_lateness *row = data->lateness;
         row < data->lateness + data->lateness_count; row++) {
        uint32_t region = inquiry->analysis->site_regions[row->site];
        if (region == NO_ID)
            continue;
        double excess = (double)row->last_time - (double)row->mean_time;
        struct suspect *suspect =
            find_suspect(inquiry, region, view->item_frames[row->node], excess);
        suspect->excess += excess;
        suspect->variance += (double)row->variance * MICROSECOND * MICROSECOND;
    }
}

/* A sleeping thread gets no samples, so it is not known whether it was the last. */
static void add_sleeping(struct inquiry *inquiry)
{
    const struct view *view = inquiry->view;
    const struct openmp_analysis *analysis = inquiry->analysis;
    struct time_metrics metrics;
    if (!find_time_metrics(view, &metrics))
        return;
    g_autofree uint32_t *bodies = view_frame_regions(view);
    g_autofree uint32_t *regions = id_array_create(view->profile->function_count);
    for (uint32_t region = analysis->region_count; region-- > 0;)
        regions[analysis->regions[region].body] = region;
    for (size_t row = 0; row < view->costs->count; row++) {
        uint32_t frame = view_row_frame(view, row);
        uint32_t flags = view->profile->functions[view->frames[frame].function].flags;
        if (bodies[frame] == NO_ID || regions[bodies[frame]] == NO_ID || flags & FUNCTION_MARKER)
            continue;
        double asleep = (double)row_times(view, metrics, row).blocked;
        if (asleep > 0)
            find_suspect(inquiry, regions[bodies[frame]], frame, asleep)->asleep += asleep;
    }
}

static double team_waits(const struct openmp_region *region)
{
    uint64_t sum = 0;
    for (uint32_t index = 0; index < region->wait_count; index++)
        sum += openmp_site_is_lock(region->waits[index].kind) ? 0 : region->waits[index].wait;
    return (double)sum;
}

static double sure_excess(const struct suspect *suspect)
{
    return suspect->excess > confidence * sqrt(suspect->variance) ? suspect->excess : 0;
}

static void add_cause(struct inquiry *inquiry, struct barrier_cause cause)
{
    if (cause.caused >= 1)
        array_append(inquiry->causes, inquiry->cause_count, cause);
}

/* The suspects share the whole wait if they explain most of it. Sleeps count for what running
 * leaves open. */
static void judge_region(struct inquiry *inquiry, const struct grouping *by_region, uint32_t id)
{
    const struct openmp_region *region = &inquiry->analysis->regions[id];
    double ranks = inquiry->analysis->ranks, wait = team_waits(region) * ranks;
    double running = 0, asleep = 0, variance = 0;
    for_each_member (index, *by_region, id) {
        running += sure_excess(&inquiry->suspects[*index]);
        asleep += inquiry->suspects[*index].asleep;
        variance +=
            sure_excess(&inquiry->suspects[*index]) > 0 ? inquiry->suspects[*index].variance : 0;
    }
    double sleeps = CLAMP(wait - running, 0, asleep * (1 - 1.0 / MAX(region->threads, 1)));
    double explained = running + sleeps;
    bool is_explained = explained > 0 && explained + confidence * sqrt(variance) >= 0.75 * wait;
    double scale = (is_explained ? wait / explained : 1) / ranks;
    for_each_member (index, *by_region, id) {
        const struct suspect *suspect = &inquiry->suspects[*index];
        double slept = suspect->asleep > 0 ? sleeps * suspect->asleep / asleep : 0;
        double error = sure_excess(suspect) > 0 ? confidence * sqrt(suspect->variance) : 0;
        add_cause(inquiry, (struct barrier_cause){
                               region, inquiry->view->frames[suspect->culprit.frame].location,
                               suspect->culprit.callee, slept > sure_excess(suspect),
                               (sure_excess(suspect) + slept) * scale, error * scale});
    }
    if (!is_explained)
        add_cause(inquiry,
                  (struct barrier_cause){region, NO_ID, NO_ID, false, (wait - explained) / ranks,
                                         confidence * sqrt(variance) / ranks});
}

static int compare_causes(const void *left_pointer, const void *right_pointer)
{
    const struct barrier_cause *left = left_pointer, *right = right_pointer;
    return compare_values(right->caused, left->caused)
               ?: compare_values(left->location, right->location);
}

struct barrier_cause *find_barrier_causes(const struct openmp_analysis *analysis,
                                          const struct view *view, uint32_t *count)
{
    view = view_whole(view);
    g_autofree struct culprit *culprits = find_culprits_in_teams(view);
    struct inquiry inquiry = {analysis, view, .culprits = culprits};
    add_running(&inquiry);
    add_sleeping(&inquiry);
    g_autofree uint32_t *regions = id_array_create(inquiry.suspect_count);
    for (uint32_t id = 0; id < inquiry.suspect_count; id++)
        regions[id] = inquiry.suspects[id].region;
    struct grouping by_region =
        grouping_create(regions, inquiry.suspect_count, analysis->region_count);
    for (uint32_t id = 0; id < analysis->region_count; id++)
        judge_region(&inquiry, &by_region, id);
    grouping_deinit(&by_region);
    id_map_deinit(&inquiry.ids);
    g_free(inquiry.suspects);
    array_sort(inquiry.causes, inquiry.cause_count, compare_causes);
    *count = inquiry.cause_count;
    return inquiry.causes;
}

json_t *barrier_cause_json(const struct profile *profile, const struct barrier_cause *cause)
{
    json_t *object = json_pack(
        "{so so so sb so}", "caused", json_number(cause->caused / SECOND), "caused_error",
        json_number(cause->error / SECOND), "callee",
        json_text(cause->callee == NO_ID ? NULL : profile->functions[cause->callee].name), "asleep",
        cause->is_asleep, "region", json_text(profile->functions[cause->region->body].name));
    add_place_to_json(object, profile, cause->location);
    return object;
}
