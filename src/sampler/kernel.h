/* The clocks and signal masks that the sampler uses, straight from the kernel.
 * Safe at signal time. Times are in nanoseconds, and a mask has bit N - 1 for signal N. */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "base/clock.h"

/* Ignored by default, so it harms nobody after an exec or when handlers are reset; not SIGPROF,
 * which belongs to programs built with -pg; and not queued, so it cannot overflow when blocked. */
#define SAMPLE_SIGNAL SIGURG
#define SAMPLE_SIGNAL_BIT (UINT64_C(1) << (SAMPLE_SIGNAL - 1))

enum cpu_clock {
    CPU_CLOCK_TICKS = 0, /* User and kernel time, as the scheduler's tick finds them. */
    CPU_CLOCK_USER_TICKS = 1,
    CPU_CLOCK_EXACT = 2,
};

/* The kernel's encoding, as in pthread_getcpuclockid. A `tid` of 0 is the caller. */
static inline clockid_t thread_cpu_clock(uint32_t tid, enum cpu_clock which)
{
    enum {
        PER_THREAD = 4
    };
    return (clockid_t)(~tid << 3 | PER_THREAD | which);
}

/* Returns the mask as it was. */
static inline uint64_t change_signal_mask(int how, uint64_t mask)
{
    uint64_t before = 0;
    raw_syscall(SYS_rt_sigprocmask, how, &mask, &before, sizeof mask);
    return before;
}

static inline uint64_t block_all_signals(void)
{
    return change_signal_mask(SIG_BLOCK, UINT64_MAX);
}

/* Takes a flag that others hold only briefly. Signal-time code passes a `patience` of 0. */
static inline bool take_flag(bool *flag, uint64_t patience)
{
    const struct timespec pause = {.tv_nsec = 100 * MICROSECOND};
    for (uint64_t waited = 0; __atomic_test_and_set(flag, __ATOMIC_ACQUIRE);
         waited += (uint64_t)pause.tv_nsec) {
        if (waited >= patience)
            return false;
        raw_syscall(SYS_nanosleep, &pause, 0);
    }
    return true;
}

static inline void drop_flag(bool *flag)
{
    __atomic_clear(flag, __ATOMIC_RELEASE);
}
