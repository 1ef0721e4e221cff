/* Counts the first level's misses, and takes them to the last.
 *
 * Generated code only notes a miss in the thread's queue. The notes are worked off together, so the
 * processor can overlap their look-ups. Everything here keeps the program's order. */
#pragma once

#include <sys/param.h>

#include "exact/simulation/state.h"

enum {
    LONGEST_RUN = UINT8_MAX + 1 /* In bytes. */
};

struct access {
    uint32_t first_miss_slot;
    uint32_t last_miss_slot;
    uint8_t offset;    /* From the start of its run. */
    uint8_t last_byte; /* From its first. */
    uint8_t index;     /* Of the instruction in its block. */
    uint8_t kind : 2;
    bool is_easy : 1; /* Its misses need no more than a counter and the mirror. */
};

/* Callgrind, too, cuts an access as large as xsave's to one line. */
static inline unsigned simulated_size(unsigned size)
{
    return MIN(size, MIN(simulation.shortest_line, LONGEST_RUN));
}

static inline struct access access_of(enum access_kind kind, unsigned size, unsigned index)
{
    return (struct access){NO_ID, NO_ID, 0, simulated_size(size) - 1, index, kind, false};
}

static inline unsigned access_size(const struct access *access)
{
    return access->last_byte + 1U;
}

static inline enum cache_level level_of(enum access_kind kind)
{
    return kind == ACCESS_FETCH ? CACHE_I1 : CACHE_D1;
}

/* What the miss routine needs to know of a check that has failed. */
struct line_check {
    int32_t resume; /* From here to the code that stamps the line. */
    uint16_t moment;
    uint8_t further; /* How many bytes after the checked one it stands for. */
    uint8_t offset;  /* Of the checked byte in the run. */
};

/* Accesses that follow each other within a line's length, and so share their checks. No other line
 * of a set is touched meanwhile, so one moment orders them rightly. */
struct access_run {
    struct line_check checks[2]; /* Of its first byte, and of its last. */
    const struct block *block;
    struct access accesses[];
};

void simulate_access(struct thread *thread, const struct block *block, struct access *access,
                     struct address_range bytes, uint64_t moment);

/* Works off the queue. */
void misses_settle(struct thread *thread);
