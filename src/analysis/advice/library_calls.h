/* Finds the places in the user's code that cause the cost of some library functions. */
#pragma once

#include "analysis/advice/advisor.h"
#include "analysis/view/layers.h"

/* A sum of calls, described by the costliest of them. */
struct library_call {
    uint32_t blamed; /* The location in the user's code. */
    uint32_t site;   /* The frame of the call instruction. */
    uint32_t callee;
    uint32_t variant; /* The callee, unless a rule has its own way to keep calls apart. */
    struct cost cost;
    uint64_t calls;        /* 0 if unknown. */
    uint64_t largest_part; /* The cost of that costliest one. */
};

/* Returns a struct library_call for each call instruction. Calls among the wanted functions count
 * once. A caller that belongs to `looks_through` or a higher layer passes the blame on up. */
GArray *find_library_calls(const struct advisor *advisor, bool (*is_wanted)(const char *name),
                           enum layer looks_through);

enum call_grouping {
    BY_INSTRUCTION,
    BY_LINE, /* And variant. */
    BY_FUNCTION,
};

/* Sums the calls that belong together, and drops those whose cost a rule has cleared. */
void group_library_calls(const struct advisor *advisor, GArray *calls, enum call_grouping grouping);

static inline struct library_call *library_call_at(GArray *calls, unsigned index)
{
    return &g_array_index(calls, struct library_call, index);
}

/* Whether the frame, or one above it, is in a loop of hot code. `frame` may be NO_ID. */
bool is_below_loop(const struct advisor *advisor, uint32_t frame);

/* Whether it is made from a loop, however far up the stack, or is counted very often. */
bool is_repeated(const struct advisor *advisor, const struct library_call *call);

/* A finding with the call's place and cost. */
struct finding finding_at_call(const struct advisor *advisor, const struct library_call *call);

/* "1,200,000 calls to pow take 1.2 s", or "Calls to pow take 1.2 s". The caller frees it. */
char *describe_calls(const struct advisor *advisor, const struct library_call *call,
                     const char *callee);
