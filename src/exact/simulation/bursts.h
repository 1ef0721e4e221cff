/* Simulates the caches only in randomly placed bursts, and estimates the misses with their errors.
 *
 * Between bursts a thread runs code without checks, and its caches keep what they held. A burst
 * first warms them up and then measures. Every instruction is as likely to be measured as any
 * other, so a miss counts BURST_WEIGHT times. */
#pragma once

#include "exact/program/modules.h"
#include "exact/runtime/thread.h"

enum burst_stage {
    BETWEEN_BURSTS,
    WARMING_UP,
    MEASURING,
};

struct burst {
    enum burst_stage stage;
    uint64_t random_state;
    /* Lines with stamps up to these, in the first levels and the last, are from earlier bursts. */
    uint64_t first_level_start;
    uint64_t last_level_start;
    uint64_t misses[2][2]; /* Measured in this one: in the last level or not, of data or not. */
};

struct access;
struct block;

void bursts_tool_add(void);

/* Adds a miss event's two errors. It must be the newest event. */
void add_error_events(void);

/* For a miss in a first level, which `is_doubtful` if its set still held an earlier burst's line.
 * It may use the two stamps after `stamp` in the last level. */
void count_in_burst(struct thread *thread, const struct block *block, struct access *access,
                    struct address_range bytes, bool is_doubtful, uint64_t stamp);
