#include "analysis/breakdown/breakdown.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/breakdown/kept_spreads.h"
#include "analysis/breakdown/reentry.h"
#include "profile/loading/job_summary.h"
#include "support/array.h"
#include "support/grouping.h"
#include "support/run_map.h"

/* Frames with equal values form a group, and threads with equal values a team. A lane is one rank's
 * part of a team. Lanes are summed one at a time, so memory does not grow with the ranks. */

struct partition {
    uint32_t *parts; /* By frame or thread. */
    uint32_t count;
};

struct group_sum {
    struct cost self;
    struct cost inclusive;
    uint64_t calls;
    uint32_t frame;
    bool is_touched;
};

/* Leads from a frame to its nearest ancestor in a group that no frame above that one is in. */
struct link {
    uint32_t group; /* NO_ID if an ancestor is in the frame's group too. */
    uint32_t next;
};

struct summation {
    struct breakdown *result;
    const struct view *view;
    struct partition groups, teams, lanes;
    struct link *links;
    struct cost *rising; /* By frame: the lane's cost that its ancestors have yet to get. */
    uint64_t *is_rising; /* A bit for each frame. */
    bool counts_calls;
    uint32_t *entered; /* By call of a flat view. */
    struct reentry *reentries;
    struct group_sum *sums;
    uint32_t *touched;
    uint32_t touched_count;
    struct cost lane_total;
    struct run_map rows;
};

static void refine(struct partition *partition, const uint32_t *values, uint32_t count)
{
    struct run_map parts = {0};
    partition->count = 0;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t *part = &partition->parts[index];
        *part = run_map_intern(&parts, id_pair(*part, values[index]), partition->count);
        partition->count += *part == partition->count;
    }
    run_map_deinit(&parts);
}

static struct partition partition_by(const struct breakdown *result, bool of_threads)
{
    uint32_t count = of_threads ? result->view->profile->thread_count : result->view->frame_count;
    struct partition partition = {g_new0(uint32_t, count + 1), 1};
    for (enum key key = 0; key < KEY_COUNT; key++) {
        if (result->values[key] && key_is_of_threads(key) == of_threads)
            refine(&partition, result->values[key], count);
    }
    return partition;
}

static struct link *link_frames(const struct breakdown *result, const struct partition *groups)
{
    const struct view *view = result->view;
    bool skips_loops = result->values[KEY_LINE] || result->values[KEY_FILE];
    g_autofree bool *outermost = view_outermost_frames(view, groups->parts, groups->count);
    struct link *links = g_new(struct link, view->frame_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        uint32_t parent = view->frames[id].parent;
        outermost[id] &= !(skips_loops && view_frame_is_loop(view, id));
        links[id].group = outermost[id] ? groups->parts[id] : NO_ID;
        links[id].next = parent == NO_ID || outermost[parent] ? parent : links[parent].next;
        /* A region's cost is not also cost outside regions. */
        const uint32_t *regions = result->values[KEY_REGION];
        if (regions && parent != NO_ID && regions[parent] == NO_ID && regions[id] != NO_ID)
            links[id].next = NO_ID;
    }
    return links;
}

static struct group_sum *touch(struct summation *summation, uint32_t group, uint32_t frame)
{
    struct group_sum *sum = &summation->sums[group];
    if (!sum->is_touched) {
        *sum = (struct group_sum){.frame = frame, .is_touched = true};
        summation->touched[summation->touched_count++] = group;
    }
    return sum;
}

static void add_inclusive(struct summation *summation, uint32_t frame, struct cost cost,
                          uint32_t except)
{
    for (; frame != NO_ID; frame = summation->links[frame].next) {
        uint32_t group = summation->links[frame].group;
        if (group != NO_ID && group != except)
            cost_add(&touch(summation, group, frame)->inclusive, cost);
    }
}

static void raise_cost(struct summation *summation, uint32_t frame, struct cost cost)
{
    cost_add(&summation->rising[frame], cost);
    summation->is_rising[frame / 64] |= UINT64_C(1) << frame % 64;
}

/* Parents have the smaller ids, so going down the ids passes each frame once. */
static void add_risen_costs(struct summation *summation)
{
    for (uint32_t word = summation->view->frame_count / 64 + 1; word-- > 0;) {
        while (summation->is_rising[word]) {
            uint32_t frame = 64 * word + 63 - __builtin_clzll(summation->is_rising[word]);
            summation->is_rising[word] ^= UINT64_C(1) << frame % 64;
            struct cost cost = summation->rising[frame];
            summation->rising[frame] = (struct cost){0};
            struct link link = summation->links[frame];
            if (link.group != NO_ID)
                cost_add(&touch(summation, link.group, frame)->inclusive, cost);
            if (link.next != NO_ID)
                raise_cost(summation, link.next, cost);
        }
    }
}

static void add_self_row(struct summation *summation, size_t row)
{
    const struct view *view = summation->view;
    uint32_t upcoming = view_upcoming_frame(view, row);
    __builtin_prefetch(&summation->groups.parts[upcoming]);
    __builtin_prefetch(&summation->rising[upcoming]);
    uint32_t frame = view_row_frame(view, row), group = summation->groups.parts[frame];
    if (summation->counts_calls && view->costs->tallies[row] > 0 && view_in_focus(view, frame) &&
        !view_frame_is_charged(view, frame))
        touch(summation, group, frame)->calls += view->costs->tallies[row];
    struct cost cost = view_row_cost(view, row);
    if (cost.amount == 0 && cost.basis == 0)
        return;
    cost_add(&summation->lane_total, cost);
    cost_add(&touch(summation, group, frame)->self, cost);
    raise_cost(summation, frame, cost);
}

static uint32_t entry_frame(const struct view *view, uint32_t call)
{
    return view->item_frames[profile_outermost(view->profile, view->profile->edges[call].target)];
}

static void add_call_row(struct summation *summation, size_t row)
{
    const struct view *view = summation->view;
    const struct costs *costs = &view->profile->call_costs;
    uint32_t call = costs->items[row];
    uint32_t site = view->calls[call].site;
    struct cost cost = measure_row(&view->measure, costs, row);
    if (summation->reentries && (cost.amount > 0 || cost.basis > 0))
        add_inclusive(summation, site, cost, summation->entered[call]);
    uint32_t entry = entry_frame(view, call);
    uint64_t count = costs->tallies[row];
    if (count > 0 && summation->entered[call] != NO_ID)
        touch(summation, summation->entered[call], entry)->calls += count;
}

static void widen(struct spread *spread, uint64_t amount, uint32_t rank, bool is_first)
{
    if (is_first || amount < spread->least)
        spread->least = amount;
    if (is_first || amount > spread->most ||
        (amount == spread->most && rank < spread->slowest_rank)) {
        spread->most = amount;
        spread->slowest_rank = rank;
    }
    spread->sum += amount;
}

static void close_lane(struct summation *summation, uint32_t thread)
{
    struct breakdown *result = summation->result;
    const struct profile *profile = summation->view->profile;
    uint32_t rank = profile_thread_rank(profile, thread);
    bool is_pool = is_pool_of_ranks(profile, profile->threads[thread].process);
    for (uint32_t index = 0; index < summation->touched_count; index++) {
        uint32_t group = summation->touched[index];
        struct group_sum *sum = &summation->sums[group];
        sum->is_touched = false;
        uint32_t id = run_map_intern(
            &summation->rows, id_pair(summation->teams.parts[thread], group), result->row_count);
        if (id == result->row_count)
            array_append(result->rows, result->row_count,
                         (struct breakdown_row){.frame = sum->frame, .thread = thread});
        struct breakdown_row *row = &result->rows[id];
        sum->inclusive = cost_least(sum->inclusive, summation->lane_total);
        if (summation->reentries && summation->reentries[group].is_possible) {
            uint32_t component = summation->reentries[group].component;

            if (component != NO_ID)
                sum->inclusive = cost_least(
                    sum->inclusive,
                    cost_minus(summation->view->components[component].inclusive, row->inclusive));
            row->inclusive_is_bound = true;
        }
        cost_add(&row->self, sum->self);
        cost_add(&row->inclusive, sum->inclusive);
        row->calls += sum->calls;
        row->was_called = row->calls > 0;
        if (rank != NO_ID) {
            widen(&row->self_spread, sum->self.amount, rank, row->ranks_seen == 0);
            widen(&row->inclusive_spread, sum->inclusive.amount, rank, row->ranks_seen == 0);
            row->ranks_seen++;
        } else if (is_pool) {
            row->self_spread.sum += sum->self.amount;
            row->inclusive_spread.sum += sum->inclusive.amount;
            row->has_pools = true;
        }
    }
    summation->touched_count = 0;
    summation->lane_total = (struct cost){0};
}

static bool uses_totals(const struct breakdown *result)
{
    return (result->values[KEY_RANK] || result->values[KEY_PROCESS]) &&
           selects_pools(result->view->profile, result->view->threads);
}

/* A summed rank's lane has only its totals, and so only keys of threads. */
static void add_total_row(struct summation *summation, const struct costs *totals, size_t row)
{
    struct cost cost = measure_row(&summation->view->measure, totals, row);
    if (cost.amount == 0 && cost.basis == 0)
        return;
    struct group_sum *sum = touch(summation, 0, 0);
    cost_add(&summation->lane_total, cost);
    cost_add(&sum->self, cost);
    cost_add(&sum->inclusive, cost);
}

static void sum_lanes(struct summation *summation)
{
    const struct view *view = summation->view;
    uint32_t thread_count = view->profile->thread_count, lane_count = summation->lanes.count;
    g_autofree uint32_t *lanes = id_array_create(thread_count);
    bool has_totals = uses_totals(summation->result);
    for (uint32_t thread = 0; thread < thread_count; thread++) {
        if (view->threads[thread] &&
            !(has_totals && thread_role(view->profile, thread) == ROLE_POOL))
            lanes[thread] = summation->lanes.parts[thread];
    }
    const struct costs *totals =
        has_totals ? &profile_summary(view->profile)->totals : &(struct costs){0};
    OWNED(row_groups) *total_rows = row_groups_create(totals, lanes, lane_count);
    OWNED(row_groups) *self_rows = row_groups_create(view->costs, lanes, lane_count);
    OWNED(row_groups) *call_rows = row_groups_create(
        view->calls ? &view->profile->call_costs : &(struct costs){0}, lanes, lane_count);
    struct grouping threads = grouping_create(summation->lanes.parts, thread_count, lane_count);
    for (uint32_t lane = 0; thread_count > 0 && lane < lane_count; lane++) {
        for_each_row (row, self_rows, lane)
            add_self_row(summation, row);
        for_each_row (row, total_rows, lane)
            add_total_row(summation, totals, row);
        add_risen_costs(summation);
        for_each_row (row, call_rows, lane)
            add_call_row(summation, row);
        close_lane(summation, threads.members[threads.starts[lane]]);
    }
    grouping_deinit(&threads);
}

static void sum_charges(struct summation *summation)
{
    const struct view *view = summation->view;
    struct breakdown *result = summation->result;
    struct charge_sums sums = {0};
    for (size_t index = 0; index < view->costs->count; index++) {
        uint32_t frame = view_row_frame(view, index);
        uint64_t amount =
            view_frame_is_charged(view, frame) ? view_row_cost(view, index).amount : 0;
        if (amount == 0)
            continue;
        uint32_t team = summation->teams.parts[view->costs->threads[index]];
        uint32_t row = run_map_intern(
            &summation->rows, id_pair(team, summation->groups.parts[frame]), result->row_count);
        charge_row(&sums, row, &result->rows[row].charge, view, frame, amount);
    }
    charge_sums_deinit(&sums);
}

static void prepare_calls(struct summation *summation)
{
    const struct view *view = summation->view;
    struct breakdown *result = summation->result;
    bool is_within_function = result->values[KEY_LINE] || result->values[KEY_LOOP];
    bool is_whole_function = result->values[KEY_FUNCTION] && !is_within_function;
    summation->counts_calls = is_whole_function && view->frame_calls;
    if (!view->calls)
        return;
    summation->entered = id_array_create(view->call_count);
    for (uint32_t call = 0; is_whole_function && call < view->call_count; call++)
        summation->entered[call] = summation->groups.parts[entry_frame(view, call)];

    /* Files, modules and classes call back into each other so much that edges say nothing of use.
     */
    if (!is_within_function && !is_whole_function)
        result->knows_inclusive =
            !result->values[KEY_FILE] && !result->values[KEY_MODULE] && !result->values[KEY_CLASS];
    else if (view->knows_inclusive)
        summation->reentries = find_reentries(view, summation->groups.parts,
                                              summation->groups.count, summation->entered);
}

/* Marks the rows that have a part, but not all, of a function whose lines are estimated. */
static void mark_estimates(const struct summation *summation)
{
    const struct view *view = summation->view;
    const struct profile *profile = view->profile;
    const uint32_t *groups = summation->groups.parts;
    bool splits_pools = profile->has_pools && summation->result->values[KEY_THREAD];
    if (!view->is_function_split && !splits_pools)
        return;
    g_autofree uint32_t *first_groups = id_array_create(profile->function_count);
    g_autofree bool *is_divided = g_new0(bool, profile->function_count + 1);
    for (uint32_t frame = 0; frame < view->frame_count; frame++) {
        uint32_t function = profile_real_function(profile, view->frames[frame].location);
        bool is_estimated = splits_pools
                                ? profile->functions[function].flags & FUNCTION_ESTIMATED_LINES
                                : view_estimates_lines(view, function);
        if (!is_estimated || !view_in_focus(view, frame))
            continue;
        is_divided[function] |=
            first_groups[function] != NO_ID && first_groups[function] != groups[frame];
        is_divided[function] |= (profile->functions[function].flags & FUNCTION_ESTIMATED_SELF) != 0;
        first_groups[function] = groups[frame];
    }
    g_autofree bool *is_marked = g_new0(bool, summation->groups.count + 1);
    for (uint32_t frame = 0; frame < view->frame_count; frame++)
        is_marked[groups[frame]] |=
            is_divided[profile_real_function(profile, view->frames[frame].location)];
    struct breakdown *result = summation->result;
    for (uint32_t row = 0; row < result->row_count; row++)
        result->rows[row].is_estimate = is_marked[groups[result->rows[row].frame]];
}

static uint32_t count_ranks(const struct view *view, const uint32_t *ranks)
{
    struct id_map seen = {0};
    for (uint32_t thread = 0; thread < view->profile->thread_count; thread++) {
        if (view->threads[thread] && ranks[thread] != NO_ID)
            id_map_intern(&seen, ranks[thread], 0);
    }
    uint32_t count = seen.count;
    id_map_deinit(&seen);
    return count;
}

static void separate_pools(struct partition *lanes, const struct profile *profile)
{
    g_autofree uint32_t *are_pools = id_array_create(profile->thread_count);
    for (uint32_t id = 0; id < profile->thread_count; id++)
        are_pools[id] = is_pool_of_ranks(profile, profile->threads[id].process);
    refine(lanes, are_pools, profile->thread_count);
}

struct breakdown *breakdown_create(const struct view *view, const struct key_list *keys)
{
    /* Edges do not say in which region a function ran. */
    if (!key_list_has(keys, KEY_REGION))
        view = view_as_recorded(view);
    struct breakdown *result = g_new0(struct breakdown, 1);
    *result =
        (struct breakdown){.view = view, .keys = *keys, .knows_inclusive = view->knows_inclusive};
    for (uint32_t index = 0; index < keys->count; index++)
        result->values[keys->keys[index]] = key_values(view, keys->keys[index]);

    struct summation summation = {.result = result, .view = view};
    summation.groups = partition_by(result, false);
    summation.teams = partition_by(result, true);
    summation.lanes = partition_by(result, true);
    g_autofree uint32_t *ranks = key_values(view, KEY_RANK);
    refine(&summation.lanes, ranks, view->profile->thread_count);
    if (profile_summary(view->profile))
        separate_pools(&summation.lanes, view->profile);
    result->rank_count =
        result->values[KEY_RANK] || result->values[KEY_PROCESS] ? 1 : count_ranks(view, ranks);
    summation.links = link_frames(result, &summation.groups);
    summation.sums = g_new0(struct group_sum, summation.groups.count + 1);
    summation.touched = g_new(uint32_t, summation.groups.count + 1);
    summation.rising = g_new0(struct cost, view->frame_count + 1);
    summation.is_rising = g_new0(uint64_t, view->frame_count / 64 + 1);
    prepare_calls(&summation);
    sum_lanes(&summation);
    if (view->frame_callees && !uses_totals(result))
        sum_charges(&summation);
    mark_estimates(&summation);

    for (struct breakdown_row *row = result->rows; row && row < result->rows + result->row_count;
         row++) {
        if (row->ranks_seen < result->rank_count)
            row->self_spread.least = row->inclusive_spread.least = 0;
        if (row->has_pools)
            recall_spreads(result, row);
    }

    void *scratch[] = {summation.groups.parts, summation.teams.parts, summation.lanes.parts,
                       summation.links,        summation.entered,     summation.reentries,
                       summation.sums,         summation.touched,     summation.rising,
                       summation.is_rising};
    for (size_t index = 0; index < G_N_ELEMENTS(scratch); index++)
        g_free(scratch[index]);
    run_map_deinit(&summation.rows);
    breakdown_sort(result, ORDER_BY_SELF);
    return result;
}

void breakdown_destroy(struct breakdown *breakdown)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        g_free(breakdown->values[key]);
    g_free(breakdown->rows);
    g_free(breakdown);
}
