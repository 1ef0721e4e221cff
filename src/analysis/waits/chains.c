#include "analysis/waits/chains.h"

#include "support/array.h"
#include "support/flow.h"

enum {
    SWEEP_LIMIT = 100
};

/* Of the wait that is being explained. */
static const double least_notable_share = 0.125;

struct arc {
    uint32_t tail, head;
    double amount;
};

struct builder {
    struct chains *chains;
    const struct division *division;
    struct id_map culprit_ids, lateness_ids, arc_ids;
    struct arc *arcs;
};

static bool is_computing_at(const struct event *event, double time, double margin)
{
    for (int index = 0; index < event->operation->past_count; index++) {
        struct interval gap = event_past(event, index);
        if (!event->operation->past[index].is_call && gap.from + margin < time &&
            time < gap.to - margin)
            return true;
    }
    return false;
}

static double known_since(const struct event *event)
{
    double since = event->entered;
    for (int index = 0; index < event->operation->past_count; index++)
        since = MIN(since, event_past(event, index).from);
    return since;
}

/* The end of the waiting rank's last long call, or of one of the late rank's that both left. */
static double last_in_step(const struct event *waiting, const struct match *match)
{
    double time = MAX(known_since(waiting), known_since(match->late));
    double margin = match->slack + match->wait / 4;
    const struct event *both[] = {waiting, match->late};
    for (size_t which = 0; which < G_N_ELEMENTS(both); which++) {
        for (int index = 0; index < both[which]->operation->past_count; index++) {
            struct interval call = event_past(both[which], index);
            if (both[which]->operation->past[index].is_call &&
                call.to - call.from >= least_notable_share * match->wait &&
                call.to <= waiting->entered + margin && !is_computing_at(waiting, call.to, margin))
                time = MAX(time, call.to);
        }
    }
    return MIN(time, waiting->entered);
}

static double unrecorded_since(const struct event *event, double from)
{
    struct interval within = {from, event->entered};
    double rest = within.to - within.from;
    for (int index = 0; index < event->operation->past_count; index++)
        rest -= overlap(event_past(event, index), within);
    return rest;
}

/* A long stretch that only one rank kept would look like a difference between the two. */
static bool is_comparable_since(const struct event *waiting, const struct match *match, double from)
{
    return fabs(unrecorded_since(match->late, from) - unrecorded_since(waiting, from)) <=
           match->wait;
}

static double start_of_comparison(const struct event *waiting, const struct match *match)
{
    double in_step = last_in_step(waiting, match), start = waiting->entered;
    if (is_comparable_since(waiting, match, in_step))
        return in_step;
    for (int index = 0; index < match->late->operation->past_count; index++) {
        double from = event_past(match->late, index).from;
        if (in_step < from && from < start && is_comparable_since(waiting, match, from))
            start = from;
    }
    return start;
}

/* How a stretch of the past divides, as far as it lies in some window. */
struct parts {
    double computing, moving, waiting;
    uint32_t group; /* Of a call; NO_ID if none is like it. */
};

struct window {
    const struct event *event;
    struct parts stretches[PAST_LIMIT];
    struct parts sum;
};

/* A call waits first, and then moves data. */
static struct window cut_window(const struct division *division, const struct event *event,
                                double from)
{
    struct window window = {.event = event};
    struct interval within = {from, event->entered};
    for (int index = 0; index < event->operation->past_count; index++) {
        const struct past_stretch *stretch = &event->operation->past[index];
        struct interval whole = event_past(event, index);
        struct parts *parts = &window.stretches[index];
        *(stretch->is_call ? &parts->moving : &parts->computing) = overlap(whole, within);
        parts->group = parts->moving > 0
                           ? division_group_near(division, stretch->site, stretch->length)
                           : NO_ID;
        if (parts->group != NO_ID) {
            const struct call_group *group = &division->groups[parts->group];
            whole.to = whole.from + (whole.to - whole.from) * MIN(group->wait / group->time, 1);
            parts->waiting = overlap(whole, within);
            parts->moving -= parts->waiting;
        }
        window.sum.computing += parts->computing;
        window.sum.moving += parts->moving;
        window.sum.waiting += parts->waiting;
    }
    return window;
}

static uint32_t add_lateness(struct builder *builder, const struct delay *delay, uint32_t site,
                             double amount)
{
    struct chains *chains = builder->chains;
    struct lateness fresh = {
        .group = delay->group, .thread = delay->match->late->thread, .site = site};
    uint32_t culprit = id_map_intern(&builder->culprit_ids, id_pair(fresh.thread, site),
                                     builder->culprit_ids.count);
    uint32_t id = id_map_intern(&builder->lateness_ids, id_pair(fresh.group, culprit),
                                chains->lateness_count);
    if (id == chains->lateness_count)
        array_append(chains->latenesses, chains->lateness_count, fresh);
    division_count(builder->division, &chains->latenesses[id].wait, delay, amount);
    return id;
}

static void add_gaps(struct chains *chains, uint32_t lateness, const struct window *window,
                     double factor)
{
    const struct operation *operation = window->event->operation;
    for (int index = 0; index < operation->past_count; index++) {
        struct gap_term term = {lateness, operation->past[index].site,
                                length_class((uint64_t)operation->past[index].length),
                                window->stretches[index].computing * factor};
        if (window->stretches[index].computing > 0)
            array_append(chains->terms, chains->term_count, term);
    }
}

static void add_arc(struct builder *builder, struct arc arc)
{
    uint32_t *count = &builder->chains->arc_count;
    uint32_t id = id_map_intern(&builder->arc_ids, id_pair(arc.tail, arc.head), *count);
    if (id == *count)
        array_append(builder->arcs, *count, arc);
    else
        builder->arcs[id].amount += arc.amount;
}

static void explain(struct builder *builder, const struct delay *delay)
{
    const struct event *late_event = delay->match->late;
    double from = start_of_comparison(delay->event, delay->match);
    struct window late = cut_window(builder->division, late_event, from);
    struct window early = cut_window(builder->division, delay->event, from);
    double computing = MAX(0, late.sum.computing - early.sum.computing);
    double moving = MAX(0, late.sum.moving - early.sum.moving - early.sum.waiting);
    double total = computing + moving + late.sum.waiting;
    builder->chains->totals[delay->group] += delay->amount;
    if (!(total > 0)) {
        struct gap_term term = {add_lateness(builder, delay, NO_ID, delay->amount),
                                late_event->operation->site, 0, delay->amount};
        array_append(builder->chains->terms, builder->chains->term_count, term);
        return;
    }
    double factor = delay->amount / total;
    if (computing > 0) {
        uint32_t lateness = add_lateness(builder, delay, NO_ID, computing * factor);
        add_gaps(builder->chains, lateness, &late, factor);
        add_gaps(builder->chains, lateness, &early, -factor);
    }
    for (int index = 0; index < late_event->operation->past_count; index++) {
        const struct parts *parts = &late.stretches[index];
        if (moving > 0 && parts->moving > 0)
            add_lateness(builder, delay, late_event->operation->past[index].site,
                         moving * factor * parts->moving / late.sum.moving);
        if (parts->waiting > 0)
            add_arc(builder, (struct arc){delay->group, parts->group, parts->waiting * factor});
    }
}

struct chains chains_create(const struct division *division)
{
    struct chains chains = {.totals = g_new0(double, division->group_count + 1)};
    struct builder builder = {.chains = &chains, .division = division};
    for (uint32_t index = 0; index < division->delay_count; index++) {
        if (division->delays[index].amount > 0)
            explain(&builder, &division->delays[index]);
    }
    chains.tails = id_array_create(chains.arc_count);
    chains.heads = id_array_create(chains.arc_count);
    chains.amounts = g_new(uint64_t, chains.arc_count + 1);
    for (uint32_t id = 0; id < chains.arc_count; id++) {
        chains.tails[id] = builder.arcs[id].tail;
        chains.heads[id] = builder.arcs[id].head;
        chains.amounts[id] = (uint64_t)MIN(builder.arcs[id].amount, (double)INT64_MAX);
    }
    g_free(builder.arcs);
    id_map_deinit(&builder.culprit_ids);
    id_map_deinit(&builder.lateness_ids);
    id_map_deinit(&builder.arc_ids);
    return chains;
}

void chains_deinit(struct chains *chains)
{
    g_free(chains->latenesses);
    g_free(chains->terms);
    g_free(chains->tails);
    g_free(chains->heads);
    g_free(chains->amounts);
    g_free(chains->totals);
}

/* One sweep in this order settles all chains but those that run in a circle. */
static uint32_t *order_groups(const struct chains *chains, struct flow flow)
{
    g_autofree uint64_t *amounts =
        g_memdup2(chains->amounts, (chains->arc_count + 1) * sizeof *amounts);
    flow.amounts = amounts;
    return flow_remove_cycles(&flow, CUT_CYCLES);
}

double *chains_follow(const struct chains *chains, const struct division *division,
                      const bool *is_site_wanted)
{
    static const double negligible = 1e-4;
    uint32_t count = division->group_count;
    struct flow flow = {chains->tails, chains->heads,
                        NULL,          chains->arc_count,
                        count,         grouping_create(chains->tails, chains->arc_count, count)};
    g_autofree uint32_t *order = order_groups(chains, flow);
    double *factors = g_new0(double, count + 1);
    g_autofree double *pending = g_new0(double, count + 1);
    double whole = 0;
    for (uint32_t group = 0; group < count; group++)
        whole += pending[group] =
            is_site_wanted[division->groups[group].site] ? chains->totals[group] : 0;
    double moved = whole;
    for (int sweep = 0; sweep < SWEEP_LIMIT && moved > negligible * whole; sweep++) {
        moved = 0;
        for (uint32_t place = count; place-- > 0;) {
            uint32_t group = order[place];
            if (!(pending[group] > 0 && chains->totals[group] > 0))
                continue;
            double factor = pending[group] / chains->totals[group];
            moved += pending[group];
            pending[group] = 0;
            factors[group] += factor;
            for_each_member (arc, flow.arcs_by_tail, group)
                pending[chains->heads[*arc]] += factor * (double)chains->amounts[*arc];
        }
    }
    grouping_deinit(&flow.arcs_by_tail);
    return factors;
}
