/* What one part of a Callgrind file has to say, in the order of writing. */
#pragma once

#include "formats/callgrind/write.h"
#include "support/grouping.h"

/* A context is a function as the file names it: twice its id, plus 1 where it runs within itself.
 */
static inline uint32_t context_function(uint32_t context)
{
    return context / 2;
}

static inline bool context_is_recursive(uint32_t context)
{
    return context % 2;
}

struct spot {
    uint64_t address; /* Like `line`, 0 if the file leaves it out. */
    uint32_t context;
    uint32_t file;
    uint32_t line;
};

enum entry_kind {
    ENTRY_COST,
    ENTRY_JUMP,
    ENTRY_BRANCH,
    ENTRY_CALL,
};

struct entry {
    enum entry_kind kind;
    struct spot at;
    struct spot target; /* Zeroed for a cost. */
    uint64_t count;     /* Calls, or jumps taken. */
    uint64_t executed;
    const struct costs *costs; /* NULL for a jump. */
    size_t row;
};

struct placed_context {
    uint64_t place; /* Its object and file. */
    uint32_t context;
};

struct entries {
    const struct view *view;
    const struct callgrind_options *options;
    const bool *threads;
    const struct costs *self_costs;
    uint32_t *frame_contexts; /* NULL where the entries come from the edges, not the tree. */
    struct costs stack_calls; /* From the tree: the inclusive costs of each frame. */
    struct id_map targets;    /* With the tree: the location that a site enters, by the callee. */
    struct grouping costs, calls, jumps;
    struct placed_context *contexts; /* Those that have entries, by their places. */
    uint32_t context_count;
    GArray *current;
};

void entries_init(struct entries *entries, const struct view *view,
                  const struct callgrind_options *options, const bool *threads);
void entries_deinit(struct entries *entries);

/* The struct entry of one context, sorted so that those to be summed are neighbours. Valid until
 * the next call. */
const GArray *entries_of(struct entries *entries, uint32_t context);

/* 0 for two that are to be summed. */
int entry_compare(const void *left, const void *right);
