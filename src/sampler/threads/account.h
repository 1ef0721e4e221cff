/* Shares out one thread's time among its samples. Samples are weighted by the thread's clocks, not
 * by the rate, so the sums are exact however late a signal comes. Safe at signal time.
 * Only the holder of the thread's `is_busy` flag may use its account. */
#pragma once

#include "sampler/extension.h"
#include "sampler/threads/tallies.h"

struct account {
    uint32_t thread;
    uint32_t tid;
    struct id_map tallies;
    uint64_t cpu;     /* The thread's CPU clock, as far as it has been shared out. */
    uint64_t settled; /* How far it had come at the last settlement. */
    int64_t off_cpu;  /* Elapsed time minus CPU time, likewise. */
    long sleeps;
    uint64_t kernel_ticks;
    /* A tick in the kernel stands for more time than has passed since the last sample. It is paid
     * from the time that follows, so that the total never runs ahead of the clock. */
    uint64_t owed;
    struct tally *creditor;
    struct tally *latest;
};

struct moment {
    uint64_t elapsed;
    uint64_t cpu;
};

/* In the thread itself. CPU time up to `start.cpu` is not the account's. */
void account_open(struct account *account, const struct thread_status *status, struct moment start);

/* How much more time the scheduler's ticks have found the calling thread in the kernel. */
uint64_t account_new_kernel_time(struct account *account);

/* Charges the time since the last sample, and fills in `running` and `blocked` of `sample`.
 * `kernel_time` is what the sample stands for if it came from the kernel, and else 0. A CPU time
 * beyond `plausible` means that signals were held up, and is charged to no code. */
void account_charge(struct account *account, struct sample *sample, uint64_t cpu,
                    uint64_t kernel_time, uint64_t plausible);

void account_charge_events(struct account *account, const struct sample *sample, uint64_t events);

/* Charges CPU time that is known to belong to no stack. */
void account_charge_marker(struct account *account, enum marker marker, uint64_t cpu_time);

/* Charges what is left, from any thread. Returns the CPU time since the last settlement. */
uint64_t account_settle(struct account *account);

void account_close(struct account *account);
