/* One thread's sums: its samples with their weights, and the totals that its clocks measured. The
 * reader fits the first to the second (docs/internals/format/samples.md). Safe at signal time.
 * Only the holder of the thread's `is_busy` flag may use its account. */
#pragma once

#include "sampler/extension.h"
#include "sampler/threads/clock.h"
#include "sampler/threads/places.h"

struct account {
    uint32_t thread;
    uint32_t tid;
    struct id_map tallies;
    uint64_t cpu;     /* The thread's CPU clock, as far as it has been entered. */
    uint64_t settled; /* How far it had come at the last settlement. */
    int64_t off_cpu;  /* Elapsed time minus CPU time, likewise. */
    long sleeps;
    uint64_t blocked; /* As far as it is not known to have been queueing. */
    uint64_t queued;  /* The scheduler's sum, as far as it has been entered. */
    struct place_tally *measured, *squares;
    struct place_tally *latest;
    uint32_t latest_phase;
};

struct moment {
    uint64_t elapsed;
    uint64_t cpu;
};

/* In the thread itself. CPU time up to `start.cpu` is not the account's. */
void account_open(struct account *account, const struct thread_status *status, struct moment start);

/* Enters the CPU time up to `news->now`. */
void account_add_time(struct account *account, const struct clock_news *news);

/* Leaves out CPU time that the sampler itself has just used. */
void account_drop_time(struct account *account, uint64_t time);

/* Enters a sample of the clock's, with the time off the processor since the last one. Fills in
 * `blocked` of `sample`, and adds to its `running`. */
void account_add_sample(struct account *account, struct sample *sample,
                        const struct clock_news *news);

/* `sample` may be NULL if none is due. */
void account_add_events(struct account *account, const struct sample *sample,
                        struct event_news news);

/* Adds to a sum that belongs to no stack. */
void account_add_marker(struct account *account, enum marker marker, enum sample_kind kind,
                        struct amount amount);

struct settlement {
    uint64_t cpu;     /* Since the last settlement. */
    uint64_t blocked; /* Since that or the last sample. */
};

/* Enters what is left, from any thread. */
struct settlement account_settle(struct account *account, struct thread_clock *clock);

void account_close(struct account *account);
