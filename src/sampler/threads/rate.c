#include "sampler/threads/rate.h"

#include "base/scramble.h"
#include "recording/sample_period.h"
#include "sampler/kernel.h"
#include "sampler/process/settings.h"

static uint64_t process_time;
static uint64_t random_state;

void rate_prepare(void)
{
    process_time = 0;
    random_state = read_clock(CLOCK_MONOTONIC) ^ (uint64_t)raw_syscall(SYS_getpid) << 40;
}

uint64_t rate_time_so_far(void)
{
    return __atomic_load_n(&process_time, __ATOMIC_RELAXED);
}

uint64_t rate_draw_period(uint64_t thread_time)
{
    return period_near(settings.rate > 0 ? SECOND / settings.rate
                                         : falling_period(thread_time, rate_time_so_far()),
                       random_below);
}

void rate_add_time(uint64_t time)
{
    __atomic_add_fetch(&process_time, time, __ATOMIC_RELAXED);
}

uint64_t random_below(uint64_t limit)
{
    /* SplitMix64, whose state only counts, so that threads can share it. */
    uint64_t bits = __atomic_add_fetch(&random_state, 0x9e3779b97f4a7c15, __ATOMIC_RELAXED);
    return (uint64_t)((unsigned __int128)scramble(bits) * limit >> 64);
}
