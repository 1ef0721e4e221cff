/* A thread's tallies: one for each node that it has lately counted in. They take memory and address
 * space in proportion to their number. */
#pragma once

#include "exact/counting/nodes.h"
#include "exact/runtime/context_counts.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/tool.h"

static inline unsigned column_count(void)
{
    return COLUMN_EVENTS + event_count;
}

/* Also makes those of its ancestors and its context. */
struct tally *tally_create(struct context_counts *counts, uint32_t node);

static inline struct tally *tally_of(struct context_counts *counts, uint32_t node)
{
    bool exists = node < counts->by_node_size / sizeof *counts->by_node && counts->by_node[node];
    return exists ? counts->by_node[node] : tally_create(counts, node);
}

/* Has another key if the child that is sought is not there. */
static inline struct tally **child_at(const struct tally *parent, uint32_t seat)
{
    return &parent->children[seat & (parent->mask / sizeof *parent->children)];
}

void tally_add_child(struct context_counts *counts, struct tally *parent, uint32_t seat,
                     struct tally *child);

enum {
    FETCH_DISTANCE = 24 /* How far ahead a pass over a list asks for tallies. */
};

/* GCC drops the calls of a function that only prefetches, unless it has inlined them first. */
__attribute__((always_inline)) static inline void
tally_prefetch(const struct context_counts *counts, const struct node_list *list, size_t index)
{
    if (index < list->count) {
        const struct tally *tally = counts->by_node[list->nodes[index]];
        __builtin_prefetch(&tally->key);
        __builtin_prefetch(&tally->amounts[COLUMN_EVENTS]);
    }
}

/* Lists in `active` the nodes that have amounts, and their parents and contexts, as in `all`. */
void tallies_list_active(struct context_counts *counts);

/* Most contexts run only once, while a program starts. Saving them soon keeps their tallies in the
 * processor's caches, and lets the next ones use the same pages. At most as many tallies must then
 * be made again as there were new contexts. */
static inline bool tallies_are_mostly_new(const struct context_counts *counts)
{
    return counts->new_node_count > settings.new_context_limit &&
           counts->new_node_count > counts->all.count / 2;
}

/* The rest may free the tallies, so the thread's calls must be paused. */
void tallies_drop(struct context_counts *counts);
/* Drops them, but keeps their pages. */
void tallies_rewind(struct context_counts *counts);
/* Zeroes those that were just listed, or drops all if most are idle. */
void tallies_clear(struct context_counts *counts);
/* Adds the amounts of `from` to `to`, and clears them. */
void tallies_move(struct context_counts *from, struct context_counts *to);
