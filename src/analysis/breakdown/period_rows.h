/* What a breakdown by phase or by time has beyond costs. Its profile's cut must split by them. */
#pragma once

#include "analysis/breakdown/breakdown.h"

/* Times are nanoseconds; `from` and `to` count from the run's start. */
struct period_facts {
    uint64_t from, to; /* Both 0 unless time is a key. */
    uint64_t elapsed;  /* The longest that any one of the row's processes spent there. */
    uint64_t entries;  /* The most times that one phase began there, in one process. */
    uint64_t stepping; /* The part of `elapsed` in phases that begin again and again. */
};

static inline bool key_is_of_periods(enum key key)
{
    return key == KEY_PHASE || key == KEY_TIME;
}

static inline bool key_list_has_periods(const struct key_list *keys)
{
    return key_list_has(keys, KEY_PHASE) || key_list_has(keys, KEY_TIME);
}

static inline bool key_list_has_only_periods(const struct key_list *keys)
{
    return (uint32_t)(key_list_has(keys, KEY_PHASE) + key_list_has(keys, KEY_TIME)) == keys->count;
}

/* Gives periods that cost nothing a row too, if there is no other key, and puts rows of time in
 * order. Returns the facts of a row, by the id of its thread. */
struct period_facts *breakdown_complete_periods(struct breakdown *breakdown);

/* The part of a thread's slice that lies in the run and its window. */
struct period_facts thread_window(const struct profile *profile, uint32_t thread);

/* "0.25 to 0.50 s", with the digits that a stretch of `length` needs. */
char *describe_window(uint64_t from, uint64_t to, uint64_t length);
