#include "exact/counting/edges.h"

#include "exact/counting/seats.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/tool.h"

enum {
    EDGE_LIMIT = 2 << 20,
};

static struct edge *edges; /* The first is the sentinel frame's. */
static uint32_t edge_count = 1;
static const uint8_t *unlinked_landing;

static struct id_map edge_ids;

void edge_unlink(struct edge *edge, enum code_variant variant)
{
    __atomic_store_n(&edge->landings[variant], unlinked_landing, __ATOMIC_RELEASE);
}

bool edge_is_linked(const struct edge *edge, enum code_variant variant)
{
    return edge->landings[variant] != unlinked_landing;
}

static void reset_edge(struct edge *edge)
{
    edge->inclusive_counters = edge->calls_counter = NO_ID;
    for (enum code_variant variant = 0; variant < VARIANT_COUNT; variant++)
        edge_unlink(edge, variant);
}

void edges_reset(const uint8_t *landing)
{
    if (!edges)
        edges = must_map(EDGE_LIMIT * sizeof *edges);
    unlinked_landing = landing;
    for (uint32_t index = 0; index < edge_count; index++)
        reset_edge(&edges[index]);
}

/* Generated code may have another kind of call at the same place later. */
static bool is_same_edge(const struct edge *left, const struct edge *right)
{
    return is_same_place(left->site, right->site) && is_same_place(left->target, right->target) &&
           left->return_address == right->return_address && left->is_tail == right->is_tail;
}

static uint64_t first_key(uint64_t return_address, uint64_t target)
{
    return return_address * UINT64_C(0x9e3779b97f4a7c15) + target;
}

void edge_prefetch(uint64_t return_address, uint64_t target)
{
    id_map_prefetch(&edge_ids, first_key(return_address, target));
}

struct edge *edge_intern(struct edge like)
{
    uint64_t key = first_key(like.return_address, like.target.module->bias + like.target.address);
    struct edge *edge;
    while ((edge = &edges[must_intern(&edge_ids, key++, edge_count)]) != &edges[edge_count]) {
        if (is_same_edge(edge, &like))
            return edge;
    }
    table_prefault(edges, EDGE_LIMIT, edge_count, 1);
    if (++edge_count == EDGE_LIMIT) {
        give_up("the program makes more than %lu different calls, too many for --exact.\n"
                "Record without --exact.",
                (uint64_t)EDGE_LIMIT);
    }
    *edge = like;
    edge->seat = seat_take(like.site.module ? like.site : like.target);
    reset_edge(edge);
    for (const struct tool *tool = tools; tool && edge->site.module; tool = tool->next)
        edge->is_observed |= tool->observes && tool->observes(edge);
    return edge;
}

struct edge *edge_of(const struct frame *frame)
{
    return (struct edge *)((char *)edges + frame->edge);
}

uint32_t edge_number(const struct edge *edge)
{
    return (uint32_t)(edge - edges);
}

uint32_t call_key(const struct edge *edge)
{
    return key_of(KEY_CALL, edge_number(edge));
}

struct edge *edge_of_key(uint32_t key)
{
    return &edges[key_number(key)];
}

uint32_t edge_offset(const struct edge *edge)
{
    return (uint32_t)((const char *)edge - (const char *)edges);
}

/* Of threads that make a counter at once, the first wins. */
static uint32_t settle_on(uint32_t *counter, uint32_t fresh)
{
    uint32_t known = __sync_val_compare_and_swap(counter, NO_ID, fresh);
    return known == NO_ID ? fresh : known;
}

uint32_t edge_counters(struct edge *edge)
{
    if (edge->inclusive_counters != NO_ID)
        return edge->inclusive_counters;
    return settle_on(
        &edge->inclusive_counters,
        counters_create_row((struct counter){COUNTER_INCLUSIVE, .edge = edge}, event_count));
}

uint32_t edge_calls_counter(struct edge *edge)
{
    if (edge->calls_counter != NO_ID)
        return edge->calls_counter;
    return settle_on(&edge->calls_counter,
                     counter_create((struct counter){COUNTER_CALLS, .edge = edge}));
}

struct edge *edge_to_start(struct place start)
{
    return edge_intern((struct edge){.target = start});
}

const void *edges_first_landing(enum code_variant variant)
{
    return &edges->landings[variant];
}
