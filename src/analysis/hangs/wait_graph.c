#include "analysis/hangs/wait_graph.h"

#include <string.h>

#include "support/array.h"
#include "support/components.h"

struct builder {
    const struct standings *standings;
    struct wait_graph graph;
    struct id_map crowds;
};

#define for_each_standing(each, standings, rank)                                                   \
    for (const struct standing *(each) = (standings)->all + (standings)->firsts[rank];             \
         (each) < (standings)->all + (standings)->firsts[(rank) + 1]; (each)++)

static void add_arc(struct wait_graph *graph, uint32_t tail, uint32_t head, bool is_certain)
{
    uint32_t tail_count = graph->arc_count, head_count = graph->arc_count;
    array_append(graph->tails, tail_count, tail);
    array_append(graph->heads, head_count, head);
    array_append(graph->is_certain, graph->arc_count, is_certain);
}

static bool is_reply(const struct partner *own, uint32_t own_rank, const struct partner *other)
{
    if (own->communicator != other->communicator)
        return false;
    if (own->kind > PARTNER_SOURCE)
        return other->kind == own->kind;
    const struct partner *receive = own->kind == PARTNER_SOURCE ? own : other;
    return other->kind == (own->kind == PARTNER_SOURCE ? PARTNER_DESTINATION : PARTNER_SOURCE) &&
           (other->peer == own_rank || other->peer == NO_ID) &&
           (own->tag == other->tag || receive->tag == NO_ID);
}

/* Whether `rank` is in the other half of the message, or in the same collective. */
static bool takes_part(const struct standings *standings, uint32_t rank,
                       const struct standing *waiter, const struct partner *partner)
{
    for_each_standing (other, standings, rank) {
        for (uint32_t index = 0; index < other->partner_count; index++) {
            if (is_reply(partner, waiter->rank, &other->partners[index]) &&
                (partner->kind <= PARTNER_SOURCE || strcmp(other->call, waiter->call) == 0))
                return true;
        }
    }
    return false;
}

static uint32_t find_crowd(struct builder *builder, const struct standing *waiter,
                           const struct partner *partner)
{
    struct wait_graph *graph = &builder->graph;
    bool is_collective = partner->kind > PARTNER_SOURCE;
    uint64_t key = partner->communicator + partner->side +
                   (is_collective ? id_pair(g_str_hash(waiter->call), partner->kind << 2) : 0);
    uint32_t crowd = id_map_intern(&builder->crowds, key, graph->vertex_count);
    if (crowd < graph->vertex_count)
        return crowd;
    graph->vertex_count++;
    struct members members = members_of(builder->standings, partner->communicator, partner->side);
    for (uint32_t index = 0; index < members.count; index++) {
        if (!is_collective ||
            !takes_part(builder->standings, members.ranks[index], waiter, partner))
            add_arc(graph, crowd, members.ranks[index], partner->kind == PARTNER_ALL_MEMBERS);
    }
    return crowd;
}

static void add_waits(struct builder *builder, const struct standing *waiter, bool is_alone)
{
    static const struct partner anybody = {PARTNER_SOURCE, WORLD_COMMUNICATOR, 0, NO_ID, NO_ID};
    struct wait_graph *graph = &builder->graph;
    uint32_t first = graph->arc_count;
    for (uint32_t index = 0; index < waiter->partner_count; index++) {
        const struct partner *partner = &waiter->partners[index];
        if (partner->peer == NO_ID)
            add_arc(graph, waiter->rank, find_crowd(builder, waiter, partner), false);
        else if (!takes_part(builder->standings, partner->peer, waiter, partner))
            add_arc(graph, waiter->rank, partner->peer, false);
    }
    if (waiter->has_more_partners)
        add_arc(graph, waiter->rank, find_crowd(builder, waiter, &anybody), false);

    uint32_t own_arcs = 0, last = graph->arc_count - 1;
    for (uint32_t arc = first; arc < graph->arc_count; arc++)
        own_arcs += graph->tails[arc] == waiter->rank && graph->heads[arc] == graph->heads[last];
    /* A matched partner that was left out may be the one that takes long. */
    if (own_arcs > 0 && own_arcs == waiter->partner_count && !waiter->has_more_partners)
        graph->is_certain[last] = is_alone && !waiter->is_polling;
}

struct wait_graph wait_graph_create(const struct standings *standings)
{
    struct builder builder = {standings, .graph.vertex_count = standings->rank_count};
    for (uint32_t rank = 0; rank < standings->rank_count; rank++) {
        for_each_standing (standing, standings, rank)
            add_waits(&builder, standing,
                      standings->firsts[rank + 1] - standings->firsts[rank] == 1);
    }
    id_map_deinit(&builder.crowds);
    struct wait_graph *graph = &builder.graph;
    graph->by_tail = grouping_create(graph->tails, graph->arc_count, graph->vertex_count);
    return *graph;
}

void wait_graph_deinit(struct wait_graph *graph)
{
    g_free(graph->tails);
    g_free(graph->heads);
    g_free(graph->is_certain);
    grouping_deinit(&graph->by_tail);
}

static int compare_ranks(const void *left, const void *right)
{
    return compare_values(*(const uint32_t *)left, *(const uint32_t *)right);
}

GArray *awaited_ranks(const struct wait_graph *graph, const struct standings *standings,
                      const GArray *ranks)
{
    GArray *awaited = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) tails = g_array_new(false, false, sizeof(uint32_t));
    g_array_append_vals(tails, ranks->data, ranks->len);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t index = 0; index < tails->len; index++) {
        uint32_t tail = g_array_index(tails, uint32_t, index);
        for_each_member (arc, graph->by_tail, tail) {
            uint32_t head = graph->heads[*arc];
            bool is_own_crowd =
                index >= ranks->len && ranks->len == 1 && head == g_array_index(ranks, uint32_t, 0);
            if (!is_own_crowd && g_hash_table_add(seen, GUINT_TO_POINTER(head)))
                g_array_append_val(head < standings->rank_count ? awaited : tails, head);
        }
    }
    g_array_sort(awaited, compare_ranks);
    return awaited;
}

/* A vertex may move by itself if it waits for nothing, or is a rank with such a thread. */
static bool may_move(const struct wait_graph *graph, const struct standings *standings,
                     uint32_t vertex)
{
    if (graph->by_tail.starts[vertex] == graph->by_tail.starts[vertex + 1])
        return true;
    if (vertex >= standings->rank_count)
        return false;
    for_each_standing (standing, standings, vertex) {
        if (standing->partner_count == 0)
            return true;
    }
    return false;
}

/* By arc: whether nothing that its tail waits for, however indirectly, may move. */
static bool *find_hopeless_arcs(const struct wait_graph *graph, const struct standings *standings)
{
    struct grouping by_head = grouping_create(graph->heads, graph->arc_count, graph->vertex_count);
    g_autofree bool *has_hope = g_new0(bool, graph->vertex_count);
    g_autofree uint32_t *queue = g_new(uint32_t, graph->vertex_count);
    uint32_t length = 0;
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        if ((has_hope[vertex] = may_move(graph, standings, vertex)))
            queue[length++] = vertex;
    }
    for (uint32_t next = 0; next < length; next++) {
        for_each_member (arc, by_head, queue[next]) {
            if (!has_hope[graph->tails[*arc]])
                has_hope[queue[length++] = graph->tails[*arc]] = true;
        }
    }
    grouping_deinit(&by_head);
    bool *is_hopeless = g_new(bool, graph->arc_count + 1);
    for (uint32_t arc = 0; arc < graph->arc_count; arc++)
        is_hopeless[arc] = !has_hope[graph->tails[arc]];
    return is_hopeless;
}

struct search {
    const struct wait_graph *graph;
    const struct standings *standings;
    const bool *is_usable; /* By arc. */
    uint32_t *components;
    uint32_t *predecessors; /* By vertex. Each component is searched once. */
    uint32_t *queue;
};

/* Adds the ranks of a shortest cycle through `start`, if there is one. */
static void search_from(const struct search *search, uint32_t start, GArray *cycle)
{
    const struct wait_graph *graph = search->graph;
    uint32_t length = 0, rank_count = search->standings->rank_count;
    search->queue[length++] = start;
    for (uint32_t next = 0; next < length && search->predecessors[start] == NO_ID; next++) {
        uint32_t tail = search->queue[next];
        /* A rank is among the sources of its own wildcard. */
        bool is_own_crowd = tail >= rank_count && search->predecessors[tail] == start;
        for_each_member (arc, graph->by_tail, tail) {
            uint32_t head = graph->heads[*arc];
            if (search->is_usable[*arc] && search->components[head] == search->components[start] &&
                search->predecessors[head] == NO_ID && !(is_own_crowd && head == start))
                search->predecessors[search->queue[length++] = head] = tail;
        }
    }
    if (search->predecessors[start] == NO_ID)
        return;
    g_autoptr(GArray) backwards = g_array_new(false, false, sizeof(uint32_t));
    uint32_t vertex = start;
    do {
        vertex = search->predecessors[vertex];
        if (vertex < rank_count)
            g_array_append_val(backwards, vertex);
    } while (vertex != start);
    for (uint32_t index = backwards->len; index-- > 0;)
        g_array_append_val(cycle, g_array_index(backwards, uint32_t, index));
}

/* Ranks record themselves at different moments. */
static bool wait_at_once(const struct standings *standings, const GArray *ranks)
{
    uint64_t from = 0, to = UINT64_MAX;
    for (uint32_t index = 0; index < ranks->len; index++) {
        for_each_standing (standing, standings, g_array_index(ranks, uint32_t, index)) {
            from = MAX(from, standing->since);
            to = MIN(to, standing->since + standing->lasted);
        }
    }
    return from < to;
}

static void find_cycle(const struct wait_graph *graph, const struct standings *standings,
                       const bool *is_usable, GArray *cycle)
{
    g_autofree uint32_t *tails = id_array_create(graph->arc_count);
    g_autofree uint32_t *heads = id_array_create(graph->arc_count);
    uint32_t arc_count = 0, component_count;
    for (uint32_t arc = 0; arc < graph->arc_count; arc++) {
        tails[arc_count] = graph->tails[arc];
        heads[arc_count] = graph->heads[arc];
        arc_count += is_usable[arc];
    }
    g_autofree uint32_t *components =
        find_components(graph->vertex_count, tails, heads, arc_count, &component_count);
    g_autofree uint32_t *predecessors = id_array_create(graph->vertex_count);
    g_autofree uint32_t *queue = id_array_create(graph->vertex_count + 1);
    g_autofree bool *is_searched = g_new0(bool, component_count);
    struct search search = {graph, standings, is_usable, components, predecessors, queue};
    for (uint32_t rank = 0; rank < standings->rank_count && cycle->len == 0; rank++) {
        if (!is_searched[components[rank]])
            search_from(&search, rank, cycle);
        is_searched[components[rank]] = true;
        if (!wait_at_once(standings, cycle))
            g_array_set_size(cycle, 0);
    }
}

GArray *find_deadlock(const struct wait_graph *graph, const struct standings *standings)
{
    GArray *cycle = g_array_new(false, false, sizeof(uint32_t));
    find_cycle(graph, standings, graph->is_certain, cycle);
    if (cycle->len == 0) {
        g_autofree bool *is_hopeless = find_hopeless_arcs(graph, standings);
        find_cycle(graph, standings, is_hopeless, cycle);
    }
    return cycle;
}
