#include "analysis/waits/clocks.h"

#include <math.h>

#include "analysis/waits/clock_curve.h"
#include "support/array.h"
#include "support/grouping.h"

struct survey {
    struct id_map link_ids;
    struct link *links;
    struct sight *sights;
    uint32_t link_count, sight_count;
};

/* `event` ends the operation, which `partner` starts. */
static void add_sight(struct survey *survey, const struct event *event, const struct event *partner)
{
    if (!partner || partner->host == event->host)
        return;
    enum party party = event->operation->party;
    struct sight sight = {
        .is_collective = party == PARTY_PEER,
        .time = partner->left,
        .offset = event->left - partner->left,
        .least = party == PARTY_PEER ? event->entered - partner->left : -INFINITY,
        .most = party == PARTY_RECEIVER || party == PARTY_PEER ? event->left - partner->entered
                                                               : INFINITY,
        .weight =
            party == PARTY_PEER ? 1 : (event->left - event->entered) / event->operation->siblings};
    struct link fresh = {
        .hosts = {MIN(event->host, partner->host), MAX(event->host, partner->host)}};
    if (event->host < partner->host)
        sight = (struct sight){0,           sight.is_collective, event->left,  -sight.offset,
                               -sight.most, -sight.least,        sight.weight, 0};
    sight.link = id_map_intern(&survey->link_ids, id_pair(fresh.hosts[0], fresh.hosts[1]),
                               survey->link_count);
    if (sight.link == survey->link_count)
        array_append(survey->links, survey->link_count, fresh);
    survey->links[sight.link].collectives += sight.is_collective;
    survey->links[sight.link].weight += sight.weight;
    array_append(survey->sights, survey->sight_count, sight);
}

/* Of the ranks in a blocking collective that synchronises, one on the first host. */
static const struct event *first_peer(const struct meeting *meeting)
{
    const struct event *first = NULL;
    struct event_range starts = meeting->others.starts;
    for (struct event *const *each = starts.first; each < starts.end; each++) {
        if ((*each)->operation->party == PARTY_PEER && event_ends(*each) &&
            (!first || (*each)->host < first->host))
            first = *each;
    }
    return first;
}

static void survey_meeting(struct survey *survey, const struct meeting *meeting)
{
    const struct event *leader = first_peer(meeting) ?: meeting_root(meeting);
    for (struct event *const *each = meeting->all.first; each < meeting->all.end; each++) {
        struct event_range starts = partners_of(meeting, *each)->starts;
        bool is_message = (*each)->operation->party <= PARTY_RECEIVER;
        if (event_ends(*each))
            add_sight(survey, *each,
                      is_message && starts.first < starts.end ? *starts.first : leader);
    }
}

static int compare_times(const void *left_pointer, const void *right_pointer)
{
    const struct sight *left = left_pointer, *right = right_pointer;
    return compare_values(left->link, right->link) ?: compare_values(left->time, right->time);
}

/* Where there are collectives, messages only set bounds. */
static void hand_out_sights(struct survey *survey)
{
    array_sort(survey->sights, survey->sight_count, compare_times);
    for (struct sight *sight = survey->sights; sight < survey->sights + survey->sight_count;
         sight++) {
        struct link *link = &survey->links[sight->link];
        if (link->sight_count++ == 0)
            link->sights = sight;
        if (link->collectives >= 2 * FEWEST_SIGHTS) {
            sight->weight = sight->is_collective;
            link->weight = link->collectives;
        }
    }
}

/* The hosts as a forest, in which each is set by its parent. */
struct alignment {
    const struct survey *survey;
    struct grouping ends_by_host; /* Of links: twice the id, plus which of its hosts. */
    GSequence *frontier;          /* Of links, the best last. */
    struct curve **curves;        /* By host: its lead over its tree's root, by the root's time. */
    double *errors;
};

static int compare_links(const void *left_pointer, const void *right_pointer, void *context)
{
    (void)context;
    const struct link *left = left_pointer, *right = right_pointer;
    return compare_values(left->collectives, right->collectives)
               ?: compare_values(left->weight, right->weight);
}

static void add_host(struct alignment *alignment, uint32_t host, const struct curve *curve,
                     double error)
{
    alignment->curves[host] = g_memdup2(curve, sizeof *curve);
    alignment->errors[host] = error;
    for_each_member (end, alignment->ends_by_host, host)
        g_sequence_insert_sorted(alignment->frontier, &alignment->survey->links[*end / 2],
                                 compare_links, NULL);
}

static double on_root_clock(const struct curve *curve, double time)
{
    return time - curve_at(curve, time - curve_at(curve, time - curve->knots[0].offset));
}

/* Restates the sights as the new host's lead over the root. */
static void follow_link(struct alignment *alignment, struct link *link)
{
    bool is_first_known = alignment->curves[link->hosts[0]] != NULL;
    uint32_t parent = link->hosts[!is_first_known], child = link->hosts[is_first_known];
    if (alignment->curves[child])
        return;
    for (struct sight *each = link->sights; each < link->sights + link->sight_count; each++) {
        struct sight was = *each;
        double time = is_first_known ? was.time : was.time + was.offset;
        each->time = on_root_clock(alignment->curves[parent], time);
        double lead = time - each->time;
        each->offset = lead + (is_first_known ? was.offset : -was.offset);
        each->least = lead + (is_first_known ? was.least : -was.most);
        each->most = lead + (is_first_known ? was.most : -was.least);
    }
    qsort(link->sights, link->sight_count, sizeof *link->sights, compare_times);
    struct curve curve;
    double error = fit_curve(&curve, link);
    add_host(alignment, child, &curve, hypot(error, alignment->errors[parent]));
}

static void grow_tree(struct alignment *alignment, uint32_t root)
{
    add_host(alignment, root, &(struct curve){.count = 1}, 0);
    while (!g_sequence_is_empty(alignment->frontier)) {
        GSequenceIter *best = g_sequence_iter_prev(g_sequence_get_end_iter(alignment->frontier));
        struct link *link = g_sequence_get(best);
        g_sequence_remove(best);
        follow_link(alignment, link);
    }
}

static void mark_lone_hosts(const struct events *events, const struct alignment *alignment)
{
    g_autofree uint32_t *first_hosts = id_array_create(UINT16_MAX + 1);
    const uint32_t *starts = alignment->ends_by_host.starts;
    for (const struct event *each = events->all; each < events->all + events->count; each++) {
        if (first_hosts[each->run] == NO_ID)
            first_hosts[each->run] = each->host;
        if (first_hosts[each->run] != each->host && starts[each->host] == starts[each->host + 1])
            alignment->errors[each->host] = NAN;
    }
}

double *clocks_align(struct events *events)
{
    double *errors = g_new0(double, events->host_count + 1);
    if (events->host_count < 2)
        return errors;
    struct survey survey = {0};
    for (struct meeting meeting = {0}; next_meeting(events, &meeting);)
        survey_meeting(&survey, &meeting);
    hand_out_sights(&survey);

    g_autofree uint32_t *ends = id_array_create(2 * (size_t)survey.link_count);
    for (uint32_t end = 0; end < 2 * survey.link_count; end++)
        ends[end] = survey.links[end / 2].hosts[end % 2];
    g_autofree struct curve **curves = g_new0(struct curve *, events->host_count);
    struct alignment alignment = {
        &survey, grouping_create(ends, 2 * (size_t)survey.link_count, events->host_count),
        g_sequence_new(NULL), curves, errors};
    for (uint32_t host = 0; host < events->host_count; host++) {
        if (!curves[host])
            grow_tree(&alignment, host);
    }
    mark_lone_hosts(events, &alignment);
    for (struct event *each = events->all; each < events->all + events->count; each++) {
        double length = each->left - each->entered;
        each->left = on_root_clock(curves[each->host], each->left);
        each->entered = length > 0
                            ? MIN(each->left, on_root_clock(curves[each->host], each->entered))
                            : each->left;
    }
    events_sort(events);

    for (uint32_t host = 0; host < events->host_count; host++)
        g_free(curves[host]);
    g_sequence_free(alignment.frontier);
    grouping_deinit(&alignment.ends_by_host);
    id_map_deinit(&survey.link_ids);
    g_free(survey.links);
    g_free(survey.sights);
    return errors;
}
