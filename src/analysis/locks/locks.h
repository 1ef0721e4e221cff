/* Waits for mutexes and read-write locks, by lock, waiter and holder. Times are nanoseconds, summed
 * over the threads that waited. The view selects those threads, and its focus their calls. */
#pragma once

#include "analysis/view/view.h"

struct contention {
    const char *lock; /* Its variable, or a word in brackets. Interned. */
    const char *kind; /* "mutex", or the access to a read-write lock: "read" or "write". */
    uint32_t waiter;  /* Locations, in own code if any leads there. NO_ID if unknown. */
    uint32_t holder;
    uint64_t wait;
    uint64_t waits;      /* Each counts for the holder that had most of it. */
    uint64_t open_waits; /* Those that had not ended when the recording did. */
};

struct lock_analysis {
    struct contention *rows; /* Longest first. */
    uint32_t row_count;
    uint64_t wait;
    uint64_t thread_time; /* All that the threads which waited had. */
    bool has_merged;      /* Some waits are of unknown threads and locks. */
};

/* NULL unless the run was recorded with --locks. */
struct lock_analysis *locks_analyse(const struct view *view);
void lock_analysis_destroy(struct lock_analysis *analysis);
DEFINE_CLEANUP(lock_analysis, lock_analysis_destroy)
