/* Which ranks wait for which, and whether that is a deadlock.
 *
 * An arc is *certain* if the call cannot end before that rank does something. Others are only
 * possible: MPI does not tell which of a wait's requests are done, nor how a broadcast is routed.
 * So a cycle counts if its arcs are certain, or if nothing that it may wait for can move. */
#pragma once

#include "analysis/hangs/standings.h"
#include "support/grouping.h"

/* The vertices are the ranks, and then the *crowds*: the members of a communicator, as far as some
 * call waits for them. They keep the arcs few. */
struct wait_graph {
    uint32_t *tails, *heads;
    bool *is_certain;
    uint32_t vertex_count, arc_count;
    struct grouping by_tail;
};

struct wait_graph wait_graph_create(const struct standings *standings);
void wait_graph_deinit(struct wait_graph *graph);

/* The ranks that some of the given ones wait for, in rising order. */
GArray *awaited_ranks(const struct wait_graph *graph, const struct standings *standings,
                      const GArray *ranks);

/* Ranks of which each waits for the next, and the last for the first. Empty without a deadlock. */
GArray *find_deadlock(const struct wait_graph *graph, const struct standings *standings);
