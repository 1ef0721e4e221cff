#include "analysis/waits/clocks.h"

#include <math.h>

#include "support/array.h"
#include "support/grouping.h"

enum {
    KNOT_LIMIT = 64,
    SIGHTS_PER_KNOT = 32,
    FEWEST_SIGHTS = 3,
};

static const double most_drift = 1e-3;
/* Bounds this near come from prompt messages both ways, whose latencies cancel. */
static const double tight_bounds = 20e3;
static const double crowd_share = 0.25;

/* One look at how far the clock of a link's second host is ahead of its first's. */
struct sight {
    uint32_t link;
    bool is_collective;
    double time; /* On the first host. */
    double offset, least, most;
    double weight;
    double level; /* `offset` without the drift, to sort by. */
};

struct link {
    uint32_t hosts[2];
    uint32_t collectives;
    double weight;
    struct sight *sights; /* In order of time. */
    uint32_t sight_count;
};

struct knot {
    double time, offset;
};

/* Straight between the knots, and beyond them with the mean drift. */
struct curve {
    struct knot knots[KNOT_LIMIT + 1];
    uint32_t count;
    double drift;
};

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

static int compare_levels(const void *left, const void *right)
{
    return compare_values(((const struct sight *)left)->level,
                          ((const struct sight *)right)->level);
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

static double weight_of(const struct sight *sights, uint32_t count)
{
    double sum = 0;
    for (uint32_t index = 0; index < count; index++)
        sum += sights[index].weight;
    return sum;
}

/* Of sights in order of level: that below which a share of the weight lies. */
static const struct sight *quantile(const struct sight *sights, uint32_t count, double share)
{
    double left = share * weight_of(sights, count);
    while (--count > 0 && (left -= sights->weight) > 0)
        sights++;
    return sights;
}

/* The middle of the densest quarter. Exits that one caused the other agree closely; the others,
 * which may be most, differ by the ranks' varying work. Reorders the sights. */
static const struct sight *find_mode(struct sight *sights, uint32_t count)
{
    qsort(sights, count, sizeof *sights, compare_levels);
    double wanted = weight_of(sights, count) * (count < SIGHTS_PER_KNOT / 2 ? 1 : crowd_share);
    uint32_t best = 0, best_end = count;
    double held = 0;
    for (uint32_t first = 0, end = 0; first < count; held -= sights[first++].weight) {
        while (end < count && (held < wanted || end < first + FEWEST_SIGHTS))
            held += sights[end++].weight;
        if (held < wanted || end < first + FEWEST_SIGHTS)
            break;
        if (sights[end - 1].level - sights[first].level <
            sights[best_end - 1].level - sights[best].level) {
            best = first;
            best_end = end;
        }
    }
    return quantile(sights + best, best_end - best, 0.5);
}

static struct knot find_knot(const struct sight *sights, uint32_t count, double drift)
{
    g_autofree struct sight *copy = g_memdup2(sights, count * sizeof *sights);
    for (uint32_t index = 0; index < count; index++)
        copy[index].level = copy[index].offset - drift * copy[index].time;
    const struct sight *middle = find_mode(copy, count);
    double least = -INFINITY, most = INFINITY;
    for (const struct sight *each = sights; each < sights + count; each++) {
        least = MAX(least, each->least + drift * (middle->time - each->time));
        most = MIN(most, each->most + drift * (middle->time - each->time));
    }
    if (least <= most && most - least < tight_bounds && !middle->is_collective)
        return (struct knot){middle->time, (least + most) / 2};
    return (struct knot){middle->time,
                         least <= most ? CLAMP(middle->offset, least, most) : middle->offset};
}

/* Parts have equal weights. A remnant at the end joins the last. */
static void place_knots(struct curve *curve, const struct link *link)
{
    uint32_t weighty = 0;
    for (uint32_t index = 0; index < link->sight_count; index++)
        weighty += link->sights[index].weight > 0;
    double part = link->weight / CLAMP(weighty / SIGHTS_PER_KNOT, 3, KNOT_LIMIT);
    double weight = 0, left = link->weight;
    curve->count = 0;
    for (uint32_t first = 0, end = 1, count = 0; end <= link->sight_count; end++) {
        double added = link->sights[end - 1].weight;
        weight += added;
        left -= added;
        count += added > 0;
        if (end == link->sight_count || (weight >= part && count >= FEWEST_SIGHTS &&
                                         left >= part / 2 && curve->count < KNOT_LIMIT)) {
            curve->knots[curve->count++] =
                find_knot(link->sights + first, end - first, curve->drift);
            first = end;
            weight = count = 0;
        }
    }
}

static double curve_at(const struct curve *curve, double time)
{
    const struct knot *knot = curve->knots, *last = knot + curve->count - 1;
    while (knot < last && knot[1].time <= time)
        knot++;
    double slope = knot == last || time < knot->time
                       ? curve->drift
                       : (knot[1].offset - knot->offset) / (knot[1].time - knot->time);
    return knot->offset + slope * (time - knot->time);
}

/* Returns how far the sights typically lie from the curve. */
static double fit_curve(struct curve *curve, const struct link *link)
{
    *curve = (struct curve){0};
    for (int pass = 0; pass < 3; pass++) {
        place_knots(curve, link);
        struct knot first = curve->knots[0], last = curve->knots[curve->count - 1];
        if (last.time > first.time) {
            double drift = (last.offset - first.offset) / (last.time - first.time);
            curve->drift = CLAMP(drift, -most_drift, most_drift);
        }
    }
    for (struct sight *each = link->sights; each < link->sights + link->sight_count; each++)
        each->level = fabs(each->offset - curve_at(curve, each->time));
    qsort(link->sights, link->sight_count, sizeof *link->sights, compare_levels);
    return 2 * quantile(link->sights, link->sight_count, crowd_share)->level;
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
