/* Why the late rank was late: it computed more, it spent longer moving data, or it waited itself.
 *
 * The two ranks are compared from the last moment at which they were in step. What the late one
 * waited in that time passes the blame on, to the group of calls in which it waited. So a chain can
 * be followed though only some of its operations were kept. */
#pragma once

#include "analysis/waits/division.h"

/* A group's waiting for one thread, because that computed more, or else moved data at one site. */
struct lateness {
    uint32_t group;
    uint32_t thread;
    uint32_t site; /* In which the late thread moved data; NO_ID for computing. */
    struct estimate wait;
};

/* The late thread's gaps count for a lateness, and the waiting one's against it. */
struct gap_term {
    uint32_t lateness;
    uint32_t site, length_class;
    double amount;
};

struct chains {
    struct lateness *latenesses;
    struct gap_term *terms;
    uint32_t lateness_count, term_count;

    uint32_t *tails, *heads; /* Arcs by which one group passes blame to another. */
    uint64_t *amounts;
    uint32_t arc_count;
    double *totals; /* By group: of its latenesses and arcs. */
};

struct chains chains_create(const struct division *division);
void chains_deinit(struct chains *chains);

/* Follows the waits of some sites to their ends. Returns by group the factor by which its
 * latenesses then count. */
double *chains_follow(const struct chains *chains, const struct division *division,
                      const bool *is_site_wanted);
