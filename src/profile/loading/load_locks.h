/* Loads the waits that `record --locks` timed. Times are nanoseconds. */
#pragma once

#include "profile/loading/image.h"
#include "recording/lock_records.h"

/* Several may be alike; they add up. */
struct lock_wait {
    uint32_t thread;
    enum lock_access access;
    uint32_t module; /* With `address`, the lock's place; MARKER_MODULE if it is in none. */
    uint64_t address;
    uint32_t waiter;  /* These three are nodes, or NO_ID. */
    uint32_t taker;   /* The holder's call that took the lock, without its callers. */
    uint32_t release; /* The holder's stack as it gave the lock up. */
    bool is_open;     /* It had not ended when the recording did. */
    bool is_merged;   /* The table was full, so its thread and lock are unknown. */
    uint64_t time;
    uint64_t count;
};

struct lock_data {
    struct lock_wait *waits;
    uint32_t wait_count;
};

extern const struct family_loader lock_loader;

/* NULL unless the run was recorded with --locks. */
const struct lock_data *profile_locks(const struct profile *profile);
