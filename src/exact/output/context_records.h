/* Writes a thread's counts by calling context. Each context is described once, when it is first
 * counted in. A zeroed struct has described none. */
#pragma once

#include "exact/output/descriptions.h"

struct context_records {
    uint32_t *ids; /* By node, its id in the file, or 0. */
    uint32_t count;
    bool has_merged;
};

/* Adds each call's cost to the counters of its edge, and spoils the active tallies. The thread's
 * calls must be paused. Returns the size of the records that compaction could sum. */
size_t context_records_put(struct context_records *records, struct descriptions *descriptions,
                           struct record_buffer *buffer, struct thread *thread);

void context_records_deinit(struct context_records *records);
