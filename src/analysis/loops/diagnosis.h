/* What a loop does, and so what limits it, from its machine code alone.
 * All paths count, whether they ran or not, so both engines give the same diagnosis. */
#pragma once

#include "analysis/loops/dependences.h"
#include "analysis/loops/loop_table.h"

enum walk_kind {
    WALK_CONTIGUOUS, /* With its neighbours in the code, it uses at least half of what it passes. */
    WALK_STRIDED,
    WALK_RUN_TIME_STRIDE, /* May be contiguous too. */
    WALK_IRREGULAR,
    WALK_INDIRECT,
    WALK_COUNT,
};

enum {
    OUTER_LEVELS = 3
};

enum outer_move {
    OUTER_JUMPS, /* Or it is unknown. */
    OUTER_STAYS,
    OUTER_CONTIGUOUS,
};

/* A load or store that moves from pass to pass. */
struct access {
    uint64_t address; /* Of the instruction. */
    enum walk_kind walk;
    int64_t stride; /* In bytes for each pass of the machine loop; 0 unless it is constant. */
    uint8_t size;
    bool is_store;
    /* How the loops around it move it, from the nearest. Known only in a loop with strides. */
    enum outer_move outer_moves[OUTER_LEVELS];
};

struct loop_call {
    uint64_t address;
    const char *symbol; /* NULL if it is indirect or unknown. */
    bool is_conditional;
};

struct diagnosis {
    bool is_known; /* False if the code is missing or too large. */
    bool is_innermost;
    /* The rest leaves out inner loops. */
    struct access *accesses;
    struct loop_call *calls;
    uint32_t access_count, call_count;
    uint32_t walks[WALK_COUNT];      /* How many accesses are of each kind. */
    uint32_t arrays, written_arrays; /* Accesses that differ by a constant are to one array. */
    uint32_t inductions;
    uint32_t wrapping_counters;
    uint32_t branches; /* Whose way can differ from pass to pass. */
    bool may_end_early;
    bool chooses_by_data; /* Between values, by a conditional move. */
    struct dependences dependences;
    uint32_t scalar_count, vector_count; /* Of floating-point arithmetic. */
    uint32_t divisions, square_roots, integer_divisions;
    uint32_t vector_bits;
    bool is_baseline; /* It was built for the architecture's oldest processors. */
};

/* It lives as long as the profile. Not thread-safe. */
const struct diagnosis *diagnose_loop(const struct profile *profile, const struct loop *loop);

/* Of the narrowest processor that the program ran on; 0 if the profile does not say. */
uint32_t processor_vector_bits(const struct profile *profile);
