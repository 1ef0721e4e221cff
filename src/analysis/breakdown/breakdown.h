/* A view's cost, grouped by a list of keys: one row for each combination of their values.
 * Self costs add up to the total. An inclusive cost counts a stack once, however often it recurs.
 */
#pragma once

#include "analysis/breakdown/keys.h"
#include "analysis/view/charges.h"

/* How a row's cost varies over the selected ranks; a rank without any counts as 0. */
struct spread {
    uint64_t least;
    uint64_t most;
    uint64_t sum;          /* Without processes that are no rank. */
    uint32_t slowest_rank; /* NO_ID if a summary knows only the sum. */
};

struct breakdown_row {
    uint32_t frame; /* A frame and a thread that have the row's values. */
    uint32_t thread;
    struct cost self;
    struct cost inclusive;
    struct charge charge;
    uint64_t calls;
    /* Flat views only: edges cannot say how much of a cycle's cost is nested, so `inclusive`
     * is an upper bound. It is exact unless the row was entered again while it was running. */
    bool inclusive_is_bound;
    bool is_estimate; /* It depends on how a context's cost divides among its lines. */
    bool was_called;  /* `calls` is known. */
    bool has_pools;   /* Some of its cost is of summed ranks. */
    uint32_t ranks_seen;
    struct spread self_spread;
    struct spread inclusive_spread;
};

struct breakdown {
    const struct view *view; /* That the rows' frames are of: the one given, or its flat one. */
    struct key_list keys;
    uint32_t *values[KEY_COUNT]; /* By key, from key_values. */
    bool knows_inclusive;
    uint32_t rank_count;        /* The spreads mean something if this is above 1. */
    struct breakdown_row *rows; /* By falling self cost, then inclusive cost. */
    uint32_t row_count;
};

struct breakdown *breakdown_create(const struct view *view, const struct key_list *keys);
void breakdown_destroy(struct breakdown *breakdown);
DEFINE_CLEANUP(breakdown, breakdown_destroy)

static inline struct breakdown *breakdown_by(const struct view *view, enum key key)
{
    return breakdown_create(view, &(struct key_list){{key}, 1});
}

/* The row's value for one of the breakdown's keys. */
static inline uint32_t breakdown_value(const struct breakdown *breakdown,
                                       const struct breakdown_row *row, enum key key)
{
    return breakdown->values[key][key_is_of_threads(key) ? row->thread : row->frame];
}

/* A flag per row, for functions such as _start and __libc_start_main: they have no cost of their
 * own, and only lead to the program. */
bool *find_start_up_rows(const struct breakdown *breakdown);

enum row_order {
    ORDER_BY_SELF,
    ORDER_BY_INCLUSIVE,
};

/* By that cost, falling, and then by the other. */
void breakdown_sort(struct breakdown *breakdown, enum row_order order);
