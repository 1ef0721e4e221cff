/* Puts the records of perf.data in order of time. perf copies each processor's ring in turn, so a
 * sample may come before the mapping that it lies in. */
#pragma once

#include "formats/perf/file.h"

enum {
    QUEUE_LIMIT_GIGABYTES = 4 /* Of records that were compressed, and wait for their turn. */
};

enum queue_verdict {
    QUEUE_GOOD,
    QUEUE_CUT,
    QUEUE_DAMAGED,
    QUEUE_FULL,
};

/* Set the first three; the rest starts zeroed. */
struct record_queue {
    struct perf_file *file;
    void (*take)(void *context, uint32_t event, struct perf_record *record);
    void *context;
    GArray *waiting;
    uint64_t arrivals;
    uint64_t copied_bytes;
    uint64_t latest, latest_before_round;
};

/* Reads up to the first fault. `records` must stay until the queue is finished. */
enum queue_verdict record_queue_read(struct record_queue *queue, struct byte_span records);

/* Hands over the rest, and frees the queue's memory. */
void record_queue_finish(struct record_queue *queue);
