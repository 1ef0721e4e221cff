/* The account of one thread that is sampled from outside. The scheduler's statistics give its
 * totals, and its clock's points the shares. Times count from the run's start. */
#pragma once

#include "observer/outside/image.h"
#include "observer/outside/ring_clock.h"
#include "observer/proc_files.h"

struct outside_thread {
    int tid;
    uint32_t id; /* In the present image. */
    struct ring_clock clock;
    bool has_ended;
    bool is_unseen; /* It ran without a ring since it was last settled. */

    uint64_t start;
    uint64_t settled;              /* All before then is entered in the image... */
    uint64_t cpu, off_cpu;         /* ...and made these sums. */
    struct proc_schedule schedule; /* As far as it is entered. */
    struct proc_status status;
    bool has_slept;     /* Lately, as far as is known. */
    uint64_t unsampled; /* CPU time from before the ring was opened. */
    int64_t ahead;      /* How much more time the ring has counted than the scheduler. */
    GArray *samples;
    uint64_t covered; /* By the timeline. */
};

/* All the CPU time of a thread that `is_new` belongs to the run. `owner` is the ring's. */
struct outside_thread *outside_thread_create(int tid, bool is_new, void *owner);
void outside_thread_destroy(struct outside_thread *thread);

enum thread_age {
    THREAD_OLD,
    THREAD_NEW,
    THREAD_BEFORE_EXEC,
};

/* Opens its ring. `process_time` is the CPU time so far, which sets the rate. Returns 0 or errno.
 */
int outside_thread_listen(struct outside_thread *thread, struct outside_run *run,
                          uint64_t process_time, enum thread_age age);

/* Makes it the image's next thread. */
void outside_thread_join(struct outside_thread *thread, struct outside_image *image,
                         uint64_t start);

void outside_thread_sample(struct outside_thread *thread, struct outside_image *image,
                           const struct perf_record *record);

void outside_thread_probe(struct outside_thread *thread, struct outside_image *image);

#define UNTIL_NOW UINT64_MAX

/* Enters all up to `end`: the time of its exec or its end, or UNTIL_NOW. Returns false if the
 * thread is gone. */
bool outside_thread_settle(struct outside_thread *thread, struct outside_image *image,
                           uint64_t end);
