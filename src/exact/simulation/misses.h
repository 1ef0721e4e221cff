/* Runs accesses through the model and counts their misses: whatever the inline checks leave. */
#pragma once

#include "exact/simulation/state.h"

/* Generated code reads the 32-bit fields. */
struct access {
    uint32_t offset; /* From the address that comes with it. */
    uint32_t size;
    uint32_t moment;
    uint32_t kind;
    uint32_t first_miss_slot;
    uint32_t last_miss_slot;
    uint8_t index; /* Of the instruction in its block. */
    bool ends_run;
};

static inline struct access access_of(enum access_kind kind, unsigned size, unsigned index,
                                      unsigned position)
{
    /* Callgrind, too, cuts an access as large as xsave's to one line. */
    size = size < simulation.shortest_line ? size : simulation.shortest_line;
    return (struct access){0, size, moment_of(position, kind), kind, NO_ID, NO_ID, index, false};
}

/* Accesses that follow each other and have fixed distances, so that one check serves them all. */
struct access_run {
    const struct block *block;
    const uint8_t *resume;
    uint8_t visits;
    bool is_hot; /* It has all its counters, so x86_64/miss_code.c may handle it. */
    struct access accesses[];
};

/* `delay` is in instructions, for the later rounds of a repeated one. */
void simulate_access(struct thread *thread, const struct block *block, struct access *access,
                     uint64_t address, uint64_t delay);

/* A helper_function that does the rest of the core's `pending` run. */
void finish_run(struct thread *thread, void *unused);
