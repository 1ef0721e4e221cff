/* Runs accesses through the model and counts their misses: the part that is not inline. */
#pragma once

#include "exact/simulation/state.h"

struct access {
    int32_t offset; /* From the address that comes with it. */
    uint16_t size;
    uint16_t moment;
    uint8_t kind;
    uint8_t index; /* Of the instruction in its block. */
    uint32_t first_miss_slot;
    uint32_t last_miss_slot;
};

static inline struct access access_of(enum access_kind kind, unsigned size, unsigned index,
                                      unsigned position)
{
    /* Callgrind, too, cuts an access as large as xsave's to one line. */
    size = size < simulation.shortest_line ? size : simulation.shortest_line;
    return (struct access){0, size, moment_of(position, kind), kind, index, NO_ID, NO_ID};
}

/* Accesses that follow each other and have fixed distances, so that one check serves them all. */
struct access_run {
    const struct block *block;
    uint64_t address;         /* If it is fixed. */
    uint8_t address_register; /* Holds it otherwise; NO_REGISTER if it is fixed. */
    uint16_t count;
    struct access accesses[];
};

/* `delay` is in instructions, for the later rounds of a repeated one. */
void simulate_access(struct thread *thread, const struct block *block, struct access *access,
                     uint64_t address, uint64_t delay);

/* A helper_function for a struct access_run. */
void simulate_run(struct thread *thread, void *argument);
