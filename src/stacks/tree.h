/* The calling-context tree of one process: it gives each distinct stack a small id.
 * Any thread may add to it, also at signal time, and none ever waits. A zeroed struct is empty. */
#pragma once

#include "recording/sample_records.h"
#include "recording/writer.h"
#include "stacks/stable_array.h"

struct stack_tree {
    struct stable_array nodes;
    uint32_t roots;
};

/* The stack that is `parent` with one more frame; NO_STACK when memory has run out. */
uint32_t stack_tree_intern(struct stack_tree *tree, uint32_t parent, uint32_t module,
                           uint64_t address);

/* NO_STACK gives NO_STACK. */
uint32_t stack_tree_parent(const struct stack_tree *tree, uint32_t stack);

/* Puts the stacks after the first `skipped` into the open record. Returns how many may be skipped
 * next time, which is fewer than all if another thread is in the middle of adding one. */
uint32_t stack_tree_put(const struct stack_tree *tree, uint32_t skipped, struct record_buffer *out);

/* The same for the stacks up to `last` of the tree at `address` in another process. */
uint32_t stack_tree_put_remote(int pid, uintptr_t address, uint32_t skipped, uint32_t last,
                               struct record_buffer *out);

void stack_tree_deinit(struct stack_tree *tree);
