/* The page's costs are by lane: the threads with one rank, number and part, which its filters can
 * tell apart. Where that would be too much data, a lane takes a block of ranks; failing that, all
 * threads; and failing that, all parts. Sums stay exact. */
#pragma once

#include "formats/html/outline.h"

struct lane {
    uint32_t first_rank;
    uint32_t last_rank;
    uint32_t thread; /* Its number; NO_ID for all. */
    uint32_t part;   /* NO_ID for all. */
    bool is_helper;
};

struct lanes {
    const struct outline *outline;
    struct lane *lanes;
    uint32_t count;
    uint32_t *thread_lanes; /* By thread id; NO_ID if it is not selected. */
    bool *is_helper;        /* By thread id; NULL if none is to stay out of wall time. */
};

struct lanes *lanes_create(struct page *page, const struct outline *outline);
void lanes_destroy(struct lanes *lanes);
DEFINE_CLEANUP(lanes, lanes_destroy)

json_t *pack_lanes(struct page *page, const struct lanes *lanes);

/* What one of a table's items is in the page, and how much of its tally the view keeps. */
struct page_item {
    uint32_t id; /* NO_ID leaves it out. */
    float weight;
};

/* Borrows the rest of the table. */
static inline struct costs costs_without_values(const struct costs *costs)
{
    return (struct costs){.count = costs->count,
                          .items = costs->items,
                          .threads = costs->threads,
                          .tallies = costs->tallies};
}

/* Sums `costs` by lane and by the page's item, of which there are `item_count`. */
json_t *pack_costs(struct page *page, const struct lanes *lanes, const struct costs *costs,
                   const struct page_item *items, uint32_t item_count);

json_t *pack_self_costs(struct page *page, const struct lanes *lanes);
json_t *pack_call_costs(struct page *page, const struct lanes *lanes);
