#include "analysis/loops/nest.h"

#include <string.h>

#include "support/array.h"
#include "support/components.h"

enum {
    /* Each level takes a pass over the graph. Deeper loops count for the one around them. */
    DEPTH_LIMIT = 32
};

/* Adds the loops of one depth and cuts their back arcs out of `tails`. False if there were none. */
static bool peel(struct nest *nest, const struct flow_graph *graph, uint32_t *tails)
{
    uint32_t count;
    g_autofree uint32_t *components =
        find_components(graph->block_count, tails, graph->heads, graph->arc_count, &count);
    g_autofree bool *is_cycle = g_new0(bool, count);
    g_autofree uint32_t *headers = id_array_create(count);
    for (uint32_t arc = 0; arc < graph->arc_count; arc++) {
        uint32_t head = graph->heads[arc], component = components[head];
        if (components[graph->tails[arc]] != component)
            headers[component] = MIN(headers[component], head);
        else if (tails[arc] != NO_ID)
            is_cycle[component] = true;
    }

    headers[components[graph->entry]] = graph->entry;

    uint32_t count_before = nest->count;
    g_autofree uint32_t *loops = id_array_create(count);
    for (uint32_t block = 0; block < graph->block_count; block++) {
        uint32_t component = components[block];
        if (!is_cycle[component])
            continue;
        if (headers[component] == NO_ID)
            headers[component] = block;
        if (loops[component] == NO_ID) {
            loops[component] =
                array_append(nest->loops, nest->count,
                             (struct nested_loop){nest->block_loops[block], headers[component],
                                                  headers[component], .is_innermost = true});
        }
        nest->block_loops[block] = loops[component];
    }
    for (uint32_t arc = 0; arc < graph->arc_count; arc++) {
        if (headers[components[graph->heads[arc]]] == graph->heads[arc])
            tails[arc] = NO_ID;
    }
    return nest->count > count_before;
}

/* Best is a branch that can both leave and go back, then one that leaves from the top. */
static int rank_as_test(const struct nest *nest, const struct flow_graph *graph, uint32_t loop,
                        uint32_t block)
{
    const struct instruction *last = block_last(graph, block);
    uint32_t header = nest->loops[loop].header;
    uint32_t next = graph->blocks[block].falls_through ? block + 1 : NO_ID;
    uint32_t target = last->flow == FLOW_CALL ? NO_ID : flow_graph_block_at(graph, last->target);
    bool goes_back = target == header || next == header;
    bool leaves = last->flow == FLOW_BRANCH &&
                  (!nest_holds(nest, loop, target) || !nest_holds(nest, loop, next));
    return 4 * leaves + 2 * goes_back + (block == header);
}

static void order_blocks(struct nest *nest, const struct flow_graph *graph)
{
    g_autofree uint32_t *sizes = g_new0(uint32_t, nest->count + 1);
    for (uint32_t block = 0; block < graph->block_count; block++)
        sizes[MIN(nest->block_loops[block], nest->count)]++;
    for (uint32_t id = nest->count; id-- > 0;)
        sizes[MIN(nest->loops[id].parent, nest->count)] += sizes[id];
    /* Each `end` moves on as inner loops, and then the loop's own blocks, take their places. */
    uint32_t taken = 0;
    for (struct nested_loop *loop = nest->loops; loop < nest->loops + nest->count; loop++) {
        uint32_t *next = loop->parent == NO_ID ? &taken : &nest->loops[loop->parent].end;
        loop->first = loop->end = *next;
        *next += sizes[loop - nest->loops];
        if (loop->parent != NO_ID)
            nest->loops[loop->parent].is_innermost = false;
    }
    nest->ordered = id_array_create(taken);
    nest->places = id_array_create(graph->block_count);
    for (uint32_t block = 0; block < graph->block_count; block++) {
        if (nest->block_loops[block] == NO_ID)
            continue;
        nest->places[block] = nest->loops[nest->block_loops[block]].end++;
        nest->ordered[nest->places[block]] = block;
    }
}

void nest_init(struct nest *nest, const struct flow_graph *graph)
{
    *nest = (struct nest){.block_loops = id_array_create(graph->block_count)};
    if (graph->arc_count == 0)
        return;
    g_autofree uint32_t *tails = g_new(uint32_t, graph->arc_count);
    memcpy(tails, graph->tails, graph->arc_count * sizeof *tails);
    for (int depth = 0; depth < DEPTH_LIMIT && peel(nest, graph, tails); depth++)
        continue;
    if (nest->count == 0)
        return;
    order_blocks(nest, graph);
    nest->arcs = grouping_create(graph->tails, graph->arc_count, graph->block_count);
    for (uint32_t block = 0; block < graph->block_count; block++) {
        uint32_t loop = nest->block_loops[block];
        if (loop != NO_ID && rank_as_test(nest, graph, loop, block) >=
                                 rank_as_test(nest, graph, loop, nest->loops[loop].test))
            nest->loops[loop].test = block;
    }
}

void nest_deinit(struct nest *nest)
{
    g_free(nest->loops);
    g_free(nest->block_loops);
    g_free(nest->ordered);
    g_free(nest->places);
    grouping_deinit(&nest->arcs);
}

bool nest_holds(const struct nest *nest, uint32_t loop, uint32_t block)
{
    return block != NO_ID && nest->places[block] >= nest->loops[loop].first &&
           nest->places[block] < nest->loops[loop].end;
}
