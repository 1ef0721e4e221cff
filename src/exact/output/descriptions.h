/* Tells a process's file what counters mean. Each counter, block and module is described once,
 * and only when something of it has been counted. A zeroed struct has described nothing. */
#pragma once

#include "base/id_map.h"
#include "exact/translator/blocks.h"
#include "recording/writer.h"

enum {
    BATCH_SIZE = 1024
};

/* Counters that are described together: few enough to stay in the processor's caches. */
struct batch {
    uint32_t slots[BATCH_SIZE];
    uint32_t count;
};

struct descriptions {
    struct batch waiting;
    struct id_map modules;
    struct id_map owners; /* For simulation/owner_counts.c. */
    const struct module *last_module;
    struct described_marks *marks;
    uint64_t counters_base; /* Of the filling of the cache that the marks are about. */
};

void describe_module(struct descriptions *descriptions, struct record_buffer *buffer,
                     const struct module *module);

/* The description is sure to be in the buffer only after the second. */
void describe_counter(struct descriptions *descriptions, struct record_buffer *buffer,
                      uint32_t slot);
void describe_waiting_counters(struct descriptions *descriptions, struct record_buffer *buffer);

/* Describes those of the first `slot_count` counters that are not zero. */
void describe_counters(struct descriptions *descriptions, struct record_buffer *buffer,
                       const uint64_t *values, uint32_t slot_count);

/* The first slot from `slot` on that has counted, or `slot_count`. Between two phases few have. */
static inline uint32_t next_counted(const uint64_t *values, uint32_t slot, uint32_t slot_count)
{
    for (; slot + 8 <= slot_count; slot += 8) {
        const uint64_t *eight = values + slot;
        if (eight[0] | eight[1] | eight[2] | eight[3] | eight[4] | eight[5] | eight[6] | eight[7])
            break;
    }
    while (slot < slot_count && values[slot] == 0)
        slot++;
    return slot;
}

void put_place(struct record_buffer *buffer, struct place place);

void descriptions_deinit(struct descriptions *descriptions);
