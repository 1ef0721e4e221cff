/* Loads each process's footprint and, after `record --memory`, its heap. Both are of the whole run,
 * so a cut profile has neither. Five of the heap's amounts also become metrics.
 * Sizes are bytes, and times nanoseconds. */
#pragma once

#include "profile/loading/image.h"
#include "recording/memory_records.h"
#include "recording/size_curve.h"

#define METRIC_PEAK "peak"
#define UNIT_BYTES "bytes"

/* The names of the first amounts of enum heap_amount, which are metrics. */
enum {
    HEAP_METRIC_COUNT = HEAP_UNFREED + 1
};
extern const char *const heap_metric_names[HEAP_METRIC_COUNT];

struct footprint {
    uint64_t peak_resident; /* Never 0. */
    uint64_t bytes_read, bytes_written;
    struct size_curve resident;
};

/* What one stack of one thread allocated. */
struct heap_stack {
    uint32_t node;
    uint32_t thread;
    uint64_t amounts[HEAP_AMOUNT_COUNT];
    struct size_curve *live; /* NULL if it never held much. */
};

struct process_heap {
    uint64_t peak_time;
    uint64_t gap; /* What the sampling of small blocks may have passed over at one site. */
    struct size_curve live;
    struct heap_stack *stacks;
    uint32_t stack_count;
    uint32_t *modules; /* Its program, and the libraries that it used other than the system's. */
    uint32_t module_count;
};

extern const struct family_loader memory_loader;

/* These give NULL where none was recorded. */
const struct footprint *process_footprint(const struct profile *profile, uint32_t process);
const struct process_heap *process_heap(const struct profile *profile, uint32_t process);

void set_process_footprint(struct profile *profile, uint32_t process,
                           const struct footprint *footprint);

static inline bool profile_has_heap(const struct profile *profile)
{
    return profile_is_sampled(profile) && profile_find_metric(profile, METRIC_PEAK) != NO_ID;
}

bool is_heap_metric(const char *name);

/* How far an estimate from sampled blocks may be off. The highest of many estimates, as a peak is,
 * strays further than one, so this is three standard errors. */
uint64_t heap_error(uint64_t variance);
