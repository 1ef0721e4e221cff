/* Divides each site's exact time in MPI into waiting and transfer, as its kept calls divide.
 * A kept call counts for the inverse of its chance, and those that were not sure to be kept are
 * then scaled to the rest of the site's time. */
#pragma once

#include "analysis/waits/estimate.h"
#include "analysis/waits/matching.h"

struct site_wait {
    bool is_divided;   /* Not for calls whose partners are unknown. */
    double mismatched; /* The sum of its matches' `too_early`. */
    struct estimate wait;
    struct estimate scaled_time; /* Of the calls that were not sure to be kept. */
    double unseen;               /* How much of that may be unlike all the kept calls. */
    uint32_t lot;     /* For that error: the same in all ranks, as they miss the same calls. */
    double unmatched; /* The time of calls for which a partner's record is missing. */
};

/* A site's calls of about one length. */
struct call_group {
    uint32_t site;
    double time, wait;
};

/* A kept call's wait, standing for `amount` of its group's. */
struct delay {
    const struct event *event;
    const struct match *match;
    uint32_t group;
    bool is_scaled;
    double chance, amount;
};

struct division {
    struct site_wait *sites; /* By index into the costs of load_mpi.h. */
    struct call_group *groups;
    struct delay *delays; /* By group. */
    uint32_t site_count, group_count, delay_count;
    struct id_map group_ids;
};

struct division divide_time(const struct profile *profile, const struct events *events,
                            const struct match *matches);
void division_deinit(struct division *division);

/* The group that is most like a call of that many ticks, or NO_ID. */
uint32_t division_group_near(const struct division *division, uint32_t site, float length);

/* Adds a part of a delay's amount to a sum, with its share of the error. */
void division_count(const struct division *division, struct estimate *sum,
                    const struct delay *delay, double amount);
