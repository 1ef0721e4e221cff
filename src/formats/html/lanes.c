#include "formats/html/lanes.h"

#include "analysis/view/helper_threads.h"
#include "profile/loading/job_summary.h"
#include "support/array.h"
#include "support/grouping.h"

/* About what a row of costs takes in a page. Times have many digits, and most counts few. */
enum {
    ROW_BYTES = 3,
    TIME_BYTES = 4,
    COUNT_BYTES = 1,
};

struct coarseness {
    uint32_t ranks_per_lane;
    bool merges_threads;
    bool merges_parts;
};

/* Returns the highest rank. */
static uint32_t assign_lanes(struct lanes *lanes, struct coarseness coarseness)
{
    const struct view *view = lanes->outline->view;
    struct id_map kinds = {0}, ids = {0};
    uint32_t highest_rank = 0;
    g_clear_pointer(&lanes->lanes, g_free);
    lanes->count = 0;
    /* The page would take a summary's few kept ranks for all of them. */
    bool has_ranks = !selects_pools(view->profile, view->threads);
    for (uint32_t id = 0; id < view->profile->thread_count; id++) {
        if (!view->threads[id])
            continue;
        const struct thread *thread = &view->profile->threads[id];
        uint32_t rank = has_ranks ? profile_thread_rank(view->profile, id) : NO_ID;
        uint32_t block = rank == NO_ID ? NO_ID : rank / coarseness.ranks_per_lane;
        struct lane lane = {NO_ID, NO_ID, coarseness.merges_threads ? NO_ID : thread->number,
                            coarseness.merges_parts ? NO_ID : thread->part,
                            lanes->is_helper && lanes->is_helper[id]};
        if (rank != NO_ID) {
            lane.first_rank = block * coarseness.ranks_per_lane;
            lane.last_rank = lane.first_rank + coarseness.ranks_per_lane - 1;
            highest_rank = MAX(highest_rank, rank);
        }
        uint32_t kind = id_map_intern(&kinds, id_pair(lane.thread, lane.part), kinds.count);
        lanes->thread_lanes[id] =
            id_map_intern(&ids, id_pair(2 * kind + lane.is_helper, block), lanes->count);
        if (lanes->thread_lanes[id] == lanes->count)
            array_append(lanes->lanes, lanes->count, lane);
    }
    for (uint32_t id = 0; id < lanes->count; id++) {
        if (lanes->lanes[id].last_rank != NO_ID)
            lanes->lanes[id].last_rank = MIN(lanes->lanes[id].last_rank, highest_rank);
    }
    id_map_deinit(&kinds);
    id_map_deinit(&ids);
    return highest_rank;
}

/* The sums have lanes for threads. Without metrics, they serve only to be counted. */
static struct costs sum_by_lane(const struct lanes *lanes, const struct costs *costs,
                                const struct page_item *items, uint32_t item_count,
                                uint32_t metric_count)
{
    g_autofree uint32_t *row_lanes = g_new(uint32_t, costs->count + 1);
    for (size_t row = 0; row < costs->count; row++)
        row_lanes[row] = lanes->thread_lanes[costs->threads[row]];
    struct grouping rows = grouping_create(row_lanes, costs->count, lanes->count);
    g_autofree uint32_t *latest_sums = id_array_create(item_count);
    struct costs sums = {0};
    for (uint32_t lane = 0; lane < lanes->count; lane++) {
        size_t lane_start = sums.count;
        for_each_member (row, rows, lane) {
            struct page_item item = items[costs->items[*row]];
            if (item.id == NO_ID || item.weight == 0)
                continue;
            uint32_t *sum = &latest_sums[item.id];
            if (*sum == NO_ID || *sum < lane_start)
                *sum = (uint32_t)costs_add_row(&sums, item.id, lane, 0);
            if (costs->tallies)
                sums.tallies[*sum] += scaled_count(costs->tallies[*row], item.weight);
            for (uint32_t metric = 0; metric < metric_count; metric++)
                costs_add(&sums, *sum, metric, costs_value(costs, *row, metric));
        }
    }
    grouping_deinit(&rows);
    return sums;
}

static struct page_item *self_items(const struct outline *outline)
{
    const struct view *view = outline->view;
    uint32_t count = view->calls ? view->profile->location_count : view->profile->node_count;
    struct page_item *items = g_new(struct page_item, count + 1);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t frame = view->item_frames[id];
        items[id] = (struct page_item){outline->frame_ids[frame], view_in_focus(view, frame)};
    }
    return items;
}

/* How many times over the limit the self costs are. One row for each frame is always allowed. */
static double excess(const struct page *page, const struct lanes *lanes,
                     const struct page_item *items)
{
    const struct outline *outline = lanes->outline;
    const struct costs *costs = outline->view->costs;
    const struct profile *profile = outline->view->profile;
    uint32_t row_bytes = ROW_BYTES;
    for (uint32_t metric = 0; metric < profile->metric_count; metric++)
        row_bytes += profile->metrics[metric].is_time ? TIME_BYTES : COUNT_BYTES;
    size_t limit = MAX(page->limits.cost_bytes / row_bytes, outline->frame_count);
    if (costs->count <= limit)
        return 0;
    struct costs sums = sum_by_lane(lanes, costs, items, outline->frame_count, 0);
    double times = (double)sums.count / (double)limit;
    costs_deinit(&sums);
    return times;
}

static void note_coarseness(struct page *page, struct coarseness coarseness, uint32_t highest_rank)
{
    if (coarseness.ranks_per_lane > 1 && highest_rank > 0)
        page_note_pruning(page,
                          "Functions' costs are summed over blocks of %u ranks, so a filter takes "
                          "whole blocks. For single ranks: sonde html --rank LIST",
                          MIN(coarseness.ranks_per_lane, highest_rank + 1));
    if (coarseness.merges_threads)
        page_note_pruning(page,
                          "Functions' costs are summed over all threads%s. For single ones: sonde "
                          "html --thread LIST%s",
                          coarseness.merges_parts ? " and parts" : "",
                          coarseness.merges_parts ? " --part LIST" : "");
}

struct lanes *lanes_create(struct page *page, const struct outline *outline)
{
    struct lanes *lanes = g_new0(struct lanes, 1);
    lanes->outline = outline;
    lanes->is_helper = page->shows_helpers ? NULL : find_helper_threads(outline->view->profile);
    lanes->thread_lanes = id_array_create(outline->view->profile->thread_count);
    g_autofree struct page_item *items = self_items(outline);
    if (selects_pools(outline->view->profile, outline->view->threads)) {
        g_autofree char *ranks = describe_kept_ranks(outline->view->profile);
        page_note_pruning(
            page,
            "This is a summary, so costs are summed over all ranks, and the timeline "
            "has only the kept ones. For all that those recorded: sonde html --rank %s",
            ranks);
    }
    struct coarseness coarseness = {.ranks_per_lane = 1};
    for (;;) {
        uint32_t highest_rank = assign_lanes(lanes, coarseness);
        double times = excess(page, lanes, items);
        if (times <= 1 || coarseness.merges_parts) {
            note_coarseness(page, coarseness, highest_rank);
            return lanes;
        }
        if (coarseness.ranks_per_lane <= highest_rank)
            coarseness.ranks_per_lane <<= g_bit_storage(MIN((gulong)times, highest_rank));
        else if (!coarseness.merges_threads)
            coarseness.merges_threads = true;
        else
            coarseness.merges_parts = true;
    }
}

void lanes_destroy(struct lanes *lanes)
{
    g_free(lanes->lanes);
    g_free(lanes->thread_lanes);
    g_free(lanes->is_helper);
    g_free(lanes);
}

json_t *pack_lanes(struct page *page, const struct lanes *lanes)
{
    json_t *table = json_object();
    set_column(page, table, "firstRank", lanes->count, page_id(lanes->lanes[row].first_rank));
    set_column(page, table, "lastRank", lanes->count, page_id(lanes->lanes[row].last_rank));
    set_column(page, table, "thread", lanes->count, page_id(lanes->lanes[row].thread));
    set_column(page, table, "part", lanes->count, page_id(lanes->lanes[row].part));
    set_column(page, table, "isHelper", lanes->count, lanes->lanes[row].is_helper);
    return table;
}

json_t *pack_costs(struct page *page, const struct lanes *lanes, const struct costs *costs,
                   const struct page_item *items, uint32_t item_count)
{
    uint32_t metric_count = lanes->outline->view->profile->metric_count;
    struct costs sums = sum_by_lane(lanes, costs, items, item_count, metric_count);
    json_t *table = json_object();
    set_column(page, table, "item", sums.count, sums.items[row]);
    set_column(page, table, "lane", sums.count, sums.threads[row]);
    set_column(page, table, "tally", sums.count, sums.tallies[row]);
    json_t *values = add_member(table, "values", json_array());
    for (uint32_t metric = 0; metric < metric_count; metric++) {
        const int64_t *column = (const int64_t *)sums.values[metric];
        json_array_append_new(values,
                              column ? page_add_column(page, column, sums.count) : json_null());
    }
    costs_deinit(&sums);
    return table;
}

json_t *pack_self_costs(struct page *page, const struct lanes *lanes)
{
    const struct outline *outline = lanes->outline;
    g_autofree struct page_item *items = self_items(outline);
    struct costs costs = *outline->view->costs;
    if (!profile_is_sampled(outline->view->profile))
        costs.tallies = NULL;
    return pack_costs(page, lanes, &costs, items, outline->frame_count);
}

json_t *pack_call_costs(struct page *page, const struct lanes *lanes)
{
    const struct outline *outline = lanes->outline;
    const struct view *view = view_as_recorded(outline->view);
    const struct profile *profile = view->profile;
    uint32_t count = view->calls ? view->call_count : profile->node_count;
    g_autofree struct page_item *items = g_new(struct page_item, count + 1);
    for (uint32_t id = 0; id < count; id++)
        items[id] =
            (struct page_item){outline->call_ids[view->calls ? id : view->item_frames[id]], 1};
    /* A tree has the costs of its calls already. */
    struct costs counts = costs_without_values(view->costs);
    return pack_costs(page, lanes, view->calls ? &profile->call_costs : &counts, items,
                      outline->call_count);
}
