/* The sums of this process's samples, one per thread and place. A thread adds to its own at signal
 * time without waiting, while another writes out what has changed. */
#pragma once

#include "base/id_map.h"
#include "recording/sample_records.h"
#include "recording/writer.h"

struct place {
    uint32_t stack;
    uint32_t region;
    enum activity activity;
    enum sample_kind kind;
};

struct amount {
    uint64_t samples;
    uint64_t value;  /* Nanoseconds, or events. */
    uint64_t waited; /* For a processor, while ready to run. */
};

struct tally;

/* `index` belongs to the thread. Returns NULL for NO_STACK, and when memory has run out. */
struct tally *tally_find(struct id_map *index, uint32_t thread, struct place place);

/* With a NULL tally, the samples are counted as lost. */
void tally_add(struct tally *tally, struct amount amount);

/* Adds records of what is new, or of everything. One thread at a time. */
void tallies_put(bool from_start, struct record_buffer *out);

/* In a forked child. */
void tallies_forget(void);
