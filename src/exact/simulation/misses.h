/* Counts the first level's misses, and takes them to the last.
 *
 * Generated code only notes a miss in the thread's queue. The notes are worked off together, so the
 * processor can overlap their look-ups. Everything here keeps the program's order. */
#pragma once

#include "exact/simulation/state.h"

struct access {
    uint32_t first_miss_slot;
    uint32_t last_miss_slot;
    int16_t offset; /* From the address that comes with it. */
    uint16_t size;
    uint8_t kind;
    uint8_t index; /* Of the instruction in its block. */
    uint8_t event; /* Of a first-level miss. */
    bool is_easy;  /* That has its counter, and count_easy_misses may count it. */
};

static inline struct access access_of(enum access_kind kind, unsigned size, unsigned index)
{
    /* Callgrind, too, cuts an access as large as xsave's to one line. */
    size = size < simulation.shortest_line ? size : simulation.shortest_line;
    return (struct access){NO_ID, NO_ID, 0, size, kind, index, simulation.first_misses[kind],
                           false};
}

static inline enum cache_level level_of(const struct access *access)
{
    return access->kind == ACCESS_FETCH ? CACHE_I1 : CACHE_D1;
}

/* Accesses that follow each other within a line's length, so that one check serves them all. No
 * other line of a set is touched meanwhile, so one moment orders them rightly. */
struct access_run {
    const struct block *block;
    const uint8_t *resume;
    uint32_t moment;
    uint16_t last_byte; /* From the first. */
    uint16_t line_size;
    struct access accesses[];
};

void simulate_access(struct thread *thread, const struct block *block, struct access *access,
                     struct address_range bytes, uint64_t moment);

/* Works off the queue. */
void misses_settle(struct thread *thread);

/* A helper_function that does that, and then the rest of the core's `pending` run. */
void finish_run(struct thread *thread, void *unused);
