#include "stacks/tree.h"

#include "stacks/memory.h"

/* A node's children form a binary tree, branching on successive bits of a hash. Unlike a hash
 * table it never has to be rebuilt, so a single compare-and-swap adds to it. */
struct tree_node {
    uint64_t address;
    uint32_t module;
    uint32_t parent;
    uint32_t children;
    uint32_t siblings[2];
    bool is_filled;
};

static struct tree_node *node_of(const struct stack_tree *tree, uint32_t stack)
{
    return stable_array_at(&tree->nodes, stack - 1, sizeof(struct tree_node));
}

static uint32_t add_node(struct stack_tree *tree, uint32_t parent, uint32_t module,
                         uint64_t address)
{
    uint32_t index = stable_array_add(&tree->nodes, sizeof(struct tree_node));
    if (index == NO_ID)
        return NO_STACK;
    struct tree_node *node = node_of(tree, index + 1);
    node->address = address;
    node->module = module;
    node->parent = parent;
    __atomic_store_n(&node->is_filled, true, __ATOMIC_RELEASE);
    return index + 1;
}

uint32_t stack_tree_intern(struct stack_tree *tree, uint32_t parent, uint32_t module,
                           uint64_t address)
{
    uint32_t *link = parent == NO_STACK ? &tree->roots : &node_of(tree, parent)->children;
    uint32_t fresh = NO_STACK;
    for (uint64_t hash = (address ^ (uint64_t)module << 32) * 0x9e3779b97f4a7c15;; hash <<= 1) {
        uint32_t stack = __atomic_load_n(link, __ATOMIC_ACQUIRE);
        if (stack == NO_STACK) {
            if (fresh == NO_STACK)
                fresh = add_node(tree, parent, module, address);
            if (fresh == NO_STACK ||
                __atomic_compare_exchange_n(link, &stack, fresh, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE))
                return fresh;
        }
        struct tree_node *node = node_of(tree, stack);
        if (node->address == address && node->module == module)
            return stack;
        link = &node->siblings[hash >> 63];
    }
}

uint32_t stack_tree_parent(const struct stack_tree *tree, uint32_t stack)
{
    return stack == NO_STACK ? NO_STACK : node_of(tree, stack)->parent;
}

/* False if it is not filled yet. */
static bool put_node(const struct tree_node *node, uint32_t stack, struct record_buffer *out)
{
    bool is_filled = __atomic_load_n(&node->is_filled, __ATOMIC_ACQUIRE);
    record_put_number(out, is_filled ? stack - node->parent : 0);
    if (is_filled) {
        record_put_number(out, node->module);
        record_put_number(out, node->address);
    }
    return is_filled;
}

uint32_t stack_tree_put(const struct stack_tree *tree, uint32_t skipped, struct record_buffer *out)
{
    uint32_t count = stable_array_count(&tree->nodes);
    uint32_t complete = skipped;
    record_put_number(out, skipped + 1);
    record_put_number(out, count - skipped);
    for (uint32_t stack = skipped + 1; stack <= count; stack++) {
        if (put_node(node_of(tree, stack), stack, out) && complete == stack - 1)
            complete = stack;
    }
    return complete;
}

/* Reads from `index` on, within one chunk. Those that cannot be read stay unfilled. */
static void read_remote_nodes(int pid, uintptr_t address, uint32_t index, struct tree_node *nodes,
                              size_t size)
{
    uintptr_t chunks = address + offsetof(struct stack_tree, nodes.chunks), chunk;
    if (process_read(pid, chunks + index / STABLE_CHUNK_ITEMS * sizeof chunk, &chunk,
                     sizeof chunk) == 0)
        process_read(pid, chunk + index % STABLE_CHUNK_ITEMS * sizeof *nodes, nodes, size);
}

uint32_t stack_tree_put_remote(int pid, uintptr_t address, uint32_t skipped, uint32_t last,
                               struct record_buffer *out)
{
    enum {
        BATCH = 128 /* It divides a chunk. */
    };
    uint32_t complete = skipped;
    record_put_number(out, skipped + 1);
    record_put_number(out, last - skipped);
    for (uint32_t stack = skipped + 1; stack <= last;) {
        struct tree_node nodes[BATCH] = {0};
        read_remote_nodes(pid, address, (stack - 1) / BATCH * BATCH, nodes, sizeof nodes);
        for (uint32_t index = (stack - 1) % BATCH; index < BATCH && stack <= last;
             index++, stack++) {
            if (put_node(&nodes[index], stack, out) && complete == stack - 1)
                complete = stack;
        }
    }
    return complete;
}

void stack_tree_deinit(struct stack_tree *tree)
{
    stable_array_deinit(&tree->nodes, sizeof(struct tree_node));
    tree->roots = NO_STACK;
}
