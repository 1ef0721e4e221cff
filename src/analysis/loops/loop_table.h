/* The loops that were found: where they are, and their trips. */
#pragma once

#include "profile/naming/code.h"
#include "support/grouping.h"
#include "symbols/source_loops.h"

struct loop {
    uint32_t parent; /* Has a smaller id; NO_ID for an outermost loop. */
    uint32_t depth;  /* From 1. */
    bool is_innermost;
    uint32_t module;
    uint64_t header;         /* The address at which it is entered. */
    uint32_t location;       /* One of the profile's in the same real function. */
    struct code_line source; /* Of its do or for, in own code if that holds it. */
    uint32_t file;           /* The id of `source.file`, or NO_ID. */
    bool is_in_library;      /* It is an inlined library's, and `source` is the call of that. */
    struct source_loop statement; /* All zero if the source text has no loop there. */

    /* Its own instructions, without those of inner loops. */
    uint32_t scalar_count; /* Of floating-point arithmetic. */
    uint32_t vector_count;
    uint32_t vector_bits; /* The widest of those; 0 if there is none. */
};

struct loop_options {
    bool without_inlining; /* Name each loop by a line of its real function. */
    bool (*is_own_file)(const struct profile *profile, const char *path);
    /* Search only functions with a location that is flagged, and count no trips. NULL is all. */
    const bool *wanted;
};

struct trips {
    uint64_t entries;
    uint64_t iterations; /* Of the machine loop, which may do several of the source's at once. */
};

/* Code from `start` up to `end` whose innermost loop is `loop`. */
struct loop_span {
    uint32_t module;
    uint32_t loop;
    uint64_t start;
    uint64_t end;
};

struct thread_trips {
    uint32_t loop;
    uint32_t thread;
    struct trips trips;
};

struct loops {
    struct loop *loops;
    uint32_t count;
    struct loop_span *spans; /* By module and address. */
    uint32_t span_count;
    bool knows_trips; /* The profile has counts of instructions and jumps. */
    struct thread_trips *trips;
    uint32_t trip_count;
    struct grouping trips_by_loop;
    bool *lacks_code; /* By location: its machine code was not at hand, so it is in no loop. */
};

/* Makes the spans ready for loops_at. */
void loops_sort_spans(struct loops *loops);

void loops_destroy(struct loops *loops);
DEFINE_CLEANUP(loops, loops_destroy)

/* The innermost loop that holds an address, or NO_ID. */
uint32_t loops_at(const struct loops *loops, uint32_t module, uint64_t address);

/* The function whose line names the loop, which may be inlined. */
uint32_t loop_function(const struct profile *profile, const struct loop *loop);

/* Summed over `threads`, a flag per thread id or NULL for all. Zero unless `knows_trips`. */
struct trips loop_trips(const struct loops *loops, uint32_t loop, const bool *threads);
