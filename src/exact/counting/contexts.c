#include "exact/counting/contexts.h"

#include "exact/counting/edges.h"
#include "exact/counting/recursion.h"
#include "exact/counting/seats.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"

enum {
    /* A node's children are in the buckets just after its number, which keeps new ones near each
     * other in memory. */
    BUCKET_WINDOW = 1 << 10,
    ROOT_BUCKETS = 1 << 18, /* Without contexts, every call is the root's child. */
    NODES_AT_ONCE = 64,     /* An atomic addition costs as much as the rest of making a node. */
    LATE_KEPT_LIMIT = SPARE_NODES / 4,
    HEADROOM = SPARE_NODES / 4, /* For what threads make until they have all stopped. */
};

struct node *nodes;
static uint32_t *buckets;
static bool *is_spared;
static atomic_uint next_node = ROOT_NODE + 1;
static uint32_t late_kept_count;

uint32_t node_capacity(void)
{
    return (uint32_t)settings.context_limit + SPARE_NODES;
}

void contexts_init(void)
{
    if (settings.context_limit > (1 << NODE_BITS) - SPARE_NODES)
        give_up("context-limit can be at most %lu.", (uint64_t)(1 << NODE_BITS) - SPARE_NODES);
    nodes = must_map(node_capacity() * sizeof *nodes);
    buckets = must_map((node_capacity() + BUCKET_WINDOW) * sizeof *buckets);
    is_spared = must_map(node_capacity());
    nodes[ROOT_NODE].is_kept = true;
}

static uint32_t hash(uint32_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> 40;
}

/* Callgrind's contexts are chains of functions. If each site had its own, a recursion with two
 * would double them at each level that the flags ask for. A skipped function does need its site. */
static bool shares_context(uint32_t key)
{
    return settings.dump_writer && settings.keeps_contexts && key_kind(key) == KEY_CALL &&
           !edge_of_key(key)->is_skipped;
}

static uint32_t *bucket_of(uint32_t parent, uint32_t key)
{
    if (shares_context(key))
        key = (uint32_t)edge_of_key(key)->target.address;
    return &buckets[parent +
                    (hash(key) & ((parent == ROOT_NODE ? ROOT_BUCKETS : BUCKET_WINDOW) - 1))];
}

bool contexts_are_full(void)
{
    return atomic_load_explicit(&next_node, memory_order_relaxed) > node_capacity() - HEADROOM;
}

static uint32_t take_node(struct thread *thread)
{
    /* Near the limit, ids are taken in order, so that no node within it has a parent past it. */
    struct context_counts *own = &thread->contexts;
    uint32_t next = atomic_load_explicit(&next_node, memory_order_relaxed);
    while (next + NODES_AT_ONCE <= settings.context_limit) {
        if (own->next_node < own->end_node)
            return own->next_node++;
        if (atomic_compare_exchange_weak(&next_node, &next, next + NODES_AT_ONCE)) {
            own->next_node = next;
            own->end_node = next + NODES_AT_ONCE;
            own->new_node_count += NODES_AT_ONCE;
            table_prefault(nodes, node_capacity(), next, NODES_AT_ONCE);
            /* A bucket is read before it is written, which would fault twice. */
            table_prefault(buckets, node_capacity(), next + BUCKET_WINDOW, NODES_AT_ONCE);
        }
    }
    for (;;) {
        uint32_t id = atomic_fetch_add(&next_node, 1);
        if (id >= node_capacity()) {
            give_up("more calling contexts are open at once than --exact has room for.\n"
                    "Record without --exact.");
        }
        if (contexts_are_full())
            thread->machine.needs_attention = true;
        /* Only a sweep leaves nodes ahead. */
        if (id <= settings.context_limit || nodes[id].key == KEY_FREE)
            return id;
    }
}

static void choose_context(struct node *call)
{
    recursion_fold(call);
    if (!shares_context(call->key))
        return;
    for (uint32_t id = call->next_in_bucket; id != ROOT_NODE; id = nodes[id].next_in_bucket) {
        const struct node *other = &nodes[id];
        if (other->parent == call->parent && shares_context(other->key) &&
            is_same_place(edge_of_key(other->key)->target, edge_of_key(call->key)->target)) {
            call->context = other->context;
            return;
        }
    }
}

static uint32_t create(struct thread *thread, uint32_t *bucket, uint32_t parent, uint32_t key)
{
    uint32_t id = take_node(thread);
    nodes[id] = (struct node){.parent = parent,
                              .key = key,
                              .context = id,
                              .next_in_bucket = __atomic_load_n(bucket, __ATOMIC_ACQUIRE),
                              .is_kept = id <= settings.context_limit};
    if (key_kind(key) == KEY_HANDOVER)
        nodes[id].context = nodes[key_number(key)].context;
    else if (!settings.keeps_contexts)
        nodes[id].context = ROOT_NODE;
    else if (key_kind(key) == KEY_CALL)
        choose_context(&nodes[id]);
    __atomic_store_n(bucket, id, __ATOMIC_RELEASE);
    return id;
}

static uint32_t find_or_create(struct thread *thread, uint32_t parent, uint32_t key)
{
    uint32_t *bucket = bucket_of(parent, key);
    uint32_t id = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    while (id != ROOT_NODE && (nodes[id].key != key || nodes[id].parent != parent))
        id = nodes[id].next_in_bucket;
    return id == ROOT_NODE ? create(thread, bucket, parent, key) : id;
}

struct tally *context_child(struct thread *thread, struct tally *from, uint32_t key)
{
    const uint32_t seat = seat_of(key);
    struct tally *child = *child_at(from, seat);
    if (child->key != key) {
        child = tally_of(&thread->contexts, find_or_create(thread, nodes[from->node].context, key));
        tally_add_child(&thread->contexts, from, seat, child);
    }
    return child;
}

void context_keep(uint32_t node)
{
    if (late_kept_count >= LATE_KEPT_LIMIT)
        return;
    for (; !nodes[node].is_kept; node = nodes[node].parent) {
        nodes[node].is_kept = true;
        late_kept_count += node > settings.context_limit;
    }
}

void contexts_spare(uint32_t node)
{
    if (key_kind(nodes[node].key) == KEY_HANDOVER)
        contexts_spare(key_number(nodes[node].key));
    else if (nodes[node].context != node)
        contexts_spare(nodes[node].context);
    for (; node != ROOT_NODE && !is_spared[node]; node = nodes[node].parent)
        is_spared[node] = true;
}

void contexts_sweep(void)
{
    const uint32_t first = (uint32_t)settings.context_limit + 1;
    for (uint32_t id = first; id < node_capacity(); id++) {
        struct node *node = &nodes[id];
        if (node->key == KEY_FREE || node->is_kept || is_spared[id])
            continue;
        uint32_t *bucket = bucket_of(node->parent, node->key);
        uint32_t before = *bucket;
        if (before == id)
            *bucket = node->next_in_bucket;
        while (before != id && before != ROOT_NODE && nodes[before].next_in_bucket != id)
            before = nodes[before].next_in_bucket;
        if (before != id && before != ROOT_NODE)
            nodes[before].next_in_bucket = node->next_in_bucket;
        node->key = KEY_FREE;
    }
    pages_clear(is_spared, node_capacity());
    atomic_store(&next_node, first);
}
