/* The sums of this process's samples, one tally for each thread and place. Safe at signal time. */
#pragma once

#include "base/id_map.h"
#include "recording/sample_records.h"
#include "sampler/extension.h"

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

struct place_tally;

/* `index` belongs to the thread. Returns NULL for NO_STACK, and when memory has run out. */
struct place_tally *place_find(struct id_map *index, uint32_t thread, struct place place);

/* With a NULL tally, the samples are counted as lost. */
void place_add(struct place_tally *tally, struct amount amount);

/* The address of the ring that holds the latest additions. */
uintptr_t places_journal(void);

void places_put(const struct flush *flush);

/* In a forked child. */
void places_forget(void);
