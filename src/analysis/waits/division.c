#include "analysis/waits/division.h"

#include <string.h>

#include "base/scramble.h"
#include "profile/loading/load_mpi.h"
#include "support/array.h"

/* What the kept calls of a site come to, before scaling. */
struct site_sample {
    double sure_time;
    uint32_t scaled_calls;
    double scale;
    double scaled_wait;
};

struct divider {
    struct division *division;
    const struct events *events;
    const struct match *matches;
    struct site_sample *samples;
};

static double length_of(const struct event *event)
{
    return event->left - event->entered;
}

static double time_inside(const struct event *event)
{
    return event->operation->inside * event->tick * (event->kept_to - event->kept_from);
}

/* Of that time. A call waits first. */
static double waiting_share(const struct event *event, const struct match *match)
{
    struct interval kept = {event->kept_from, event->kept_to};
    return overlap((struct interval){0, match->wait / length_of(event)}, kept) /
           (kept.to - kept.from);
}

static uint32_t group_of(struct divider *divider, const struct operation *operation)
{
    struct division *division = divider->division;
    uint64_t key = id_pair(operation->site, length_class(operation->left - operation->entered));
    uint32_t id = id_map_intern(&division->group_ids, key, division->group_count);
    if (id == division->group_count)
        array_append(division->groups, division->group_count,
                     (struct call_group){.site = operation->site});
    return id;
}

/* Both ranks keep an operation at least by the chance that its wait gives it. */
static struct delay delay_of(const struct divider *divider, const struct event *event)
{
    const struct match *match = &divider->matches[event - divider->events->all];
    if (!match->late || !(match->wait > 0))
        return (struct delay){0};
    double chance =
        thinning_chance(divider->events->thinning,
                        MIN(match->wait, match->late->operation->weight * match->late->tick));
    if (!lot_wins(event->operation->lot, chance))
        return (struct delay){0};
    double amount = waiting_share(event, match) * time_inside(event) / chance;
    return (struct delay){.event = event, .match = match, .chance = chance, .amount = amount};
}

/* A call waits as long as the longest wait of its operations. */
static void add_call(struct divider *divider, const struct event *first, const struct event *end)
{
    struct division *division = divider->division;
    struct thinning thinning = divider->events->thinning;
    struct site_wait *site = &division->sites[first->operation->site];
    struct site_sample *sample = &divider->samples[first->operation->site];
    double chance = thinning_chance(thinning, length_of(first)), time = 0;
    struct delay longest = {0};
    for (const struct event *each = first; each < end; each++) {
        if (!event_ends(each) || !lot_wins(each->operation->lot, chance))
            continue;
        double share = time_inside(each) / each->operation->siblings;
        time += share / chance;
        if (chance < 1)
            estimate_count(&site->scaled_time, share / chance, each->operation->lot, chance);
        const struct match *match = &divider->matches[each - divider->events->all];
        if (match->lacks_a_partner)
            site->unmatched += share / thinning.least_chance;
        site->mismatched += match->too_early / chance;
        struct delay delay = delay_of(divider, each);
        if (delay.match && (!longest.match || delay.match->wait > longest.match->wait))
            longest = delay;
    }
    if (!(time > 0))
        return;
    longest.group = group_of(divider, first->operation);
    longest.is_scaled = chance < 1;
    division->groups[longest.group].time += time;
    sample->sure_time += longest.is_scaled ? 0 : time;
    sample->scaled_calls += longest.is_scaled;
    if (longest.match)
        array_append(division->delays, division->delay_count, longest);
}

static void add_calls(struct divider *divider)
{
    const struct event *end = divider->events->all + divider->events->count;
    for (const struct event *first = divider->events->all, *next; first < end; first = next) {
        for (next = first + 1; next < end && next->thread == first->thread &&
                               next->operation->site == first->operation->site &&
                               next->operation->entered == first->operation->entered;)
            next++;
        if (first->kept_to > first->kept_from)
            add_call(divider, first, next);
    }
}

static int compare_delays(const void *left_pointer, const void *right_pointer)
{
    const struct delay *left = left_pointer, *right = right_pointer;
    return compare_values(left->group, right->group)
               ?: compare_values(waiting_share(right->event, right->match),
                                 waiting_share(left->event, left->match));
}

/* Of a call that ends several operations, one may be kept and a later one not. Only one decides
 * each call's wait, so the longest waits count, until they stand for all of the group's time. */
static void trim_delays(struct division *division)
{
    array_sort(division->delays, division->delay_count, compare_delays);
    double room = 0;
    for (uint32_t index = 0; index < division->delay_count; index++) {
        struct delay *delay = &division->delays[index];
        if (index == 0 || delay->group != delay[-1].group)
            room = division->groups[delay->group].time;
        double time = time_inside(delay->event) / delay->chance;
        if (delay->event->operation->siblings > 1 && time > room)
            delay->amount *= MAX(room, 0) / time;
        room -= time;
    }
}

/* Calls that only start an operation, such as MPI_Isend, return at once. */
static bool only_starts(const char *call)
{
    return (g_str_has_prefix(call, "MPI_I") && !strstr(call, "probe")) || strstr(call, "_init") ||
           g_str_has_prefix(call, "MPI_Start");
}

/* A call that never returned has no operation, and was waiting all along. */
static void add_open_calls(const struct divider *divider, const struct mpi_data *data)
{
    for (uint32_t index = 0; index < data->presences.thread_count; index++) {
        const struct mpi_presence *open = &data->presences.threads[index];
        if (open->cost == NO_ID)
            continue;
        struct site_sample *sample = &divider->samples[open->cost];
        double time = CLAMP((double)data->costs[open->cost].time - sample->sure_time, 0,
                            (double)open->lasted);
        sample->sure_time += time;
        divider->division->sites[open->cost].wait.amount += time;
    }
}

static void find_scales(const struct divider *divider, const struct mpi_data *data)
{
    for (uint32_t id = 0; id < data->cost_count; id++) {
        struct site_sample *sample = &divider->samples[id];
        struct site_wait *site = &divider->division->sites[id];
        struct estimate *scaled = &site->scaled_time, raw = *scaled;
        double rest = MAX(0, (double)data->costs[id].time - sample->sure_time);
        sample->scale = raw.amount > 0 ? rest / raw.amount : 0;
        *scaled = (struct estimate){0};
        estimate_add(scaled, &raw, sample->scale);
        /* A few calls may agree by chance, so their spread is not all of the error. */
        if (divider->events->thinning.least_chance < 1 && !only_starts(data->costs[id].call))
            site->unseen = rest / (sample->scaled_calls + 1);
        site->lot = (uint32_t)scramble(data->costs[id].node);
    }
}

void division_count(const struct division *division, struct estimate *sum,
                    const struct delay *delay, double amount)
{
    estimate_count(sum, amount, delay->event->operation->lot, delay->chance);
    const struct site_wait *site = &division->sites[delay->event->operation->site];
    const struct estimate *time = &site->scaled_time;
    /* Where chance gave a site too much time, scaling has taken the same from its waits. */
    if (delay->is_scaled && time->amount > 0) {
        estimate_add_spread(sum, time, -amount / time->amount);
        estimate_add_error(sum, site->unseen * amount / time->amount, site->lot);
    }
}

/* Returns the share of waiting in all scaled time, which serves for sites without a kept call. */
static double sum_delays(const struct divider *divider)
{
    struct division *division = divider->division;
    double wait = 0, time = 0;
    for (struct delay *delay = division->delays; delay < division->delays + division->delay_count;
         delay++) {
        uint32_t site = delay->event->operation->site;
        division->groups[delay->group].wait += delay->amount;
        if (delay->is_scaled) {
            delay->amount *= divider->samples[site].scale;
            divider->samples[site].scaled_wait += delay->amount;
        }
        division_count(division, &division->sites[site].wait, delay, delay->amount);
    }
    for (uint32_t site = 0; site < division->site_count; site++) {
        wait += divider->samples[site].scaled_wait;
        time += division->sites[site].scaled_time.amount;
    }
    return time > 0 ? MIN(wait / time, 1) : 0;
}

struct division divide_time(const struct profile *profile, const struct events *events,
                            const struct match *matches)
{
    const struct mpi_data *data = profile_mpi(profile);
    struct division division = {.sites = g_new0(struct site_wait, data->cost_count + 1),
                                .site_count = data->cost_count};
    g_autofree struct site_sample *samples = g_new0(struct site_sample, data->cost_count + 1);
    struct divider divider = {&division, events, matches, samples};
    add_calls(&divider);
    trim_delays(&division);
    add_open_calls(&divider, data);
    find_scales(&divider, data);
    double usual_share = sum_delays(&divider);
    for (uint32_t id = 0; id < data->cost_count; id++) {
        struct site_wait *site = &division.sites[id];
        double time = (double)data->costs[id].time;
        if (samples[id].scaled_calls == 0)
            site->wait.amount += usual_share * site->unseen;
        site->is_divided = mpi_cost_has_partners(&data->costs[id]);
        site->unmatched = MIN(site->unmatched, time);
        site->wait.amount = MIN(site->wait.amount, time);
        site->wait.doubt = site->unmatched + site->mismatched;
        /* Its delays have brought their share of this error. */
        estimate_add_error(&site->wait,
                           site->unseen *
                               (1 - samples[id].scaled_wait / MAX(site->scaled_time.amount, 1)),
                           site->lot);
    }
    return division;
}

void division_deinit(struct division *division)
{
    g_free(division->sites);
    g_free(division->groups);
    g_free(division->delays);
    id_map_deinit(&division->group_ids);
}

uint32_t division_group_near(const struct division *division, uint32_t site, float length)
{
    static const int steps[] = {0, 1, -1, 2, -2};
    uint32_t group = NO_ID;
    for (size_t step = 0; group == NO_ID && step < G_N_ELEMENTS(steps); step++) {
        uint32_t near = length_class((uint64_t)length) + (uint32_t)steps[step];
        group = id_map_find(&division->group_ids, id_pair(site, near));
    }
    return group;
}
