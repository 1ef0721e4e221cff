#include "sampler/threads/rate.h"

#include "base/scramble.h"
#include "recording/sampler_protocol.h"
#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/process/settings.h"

enum {
    SAMPLES_AT_FIRST_RATE = 250,
    LOWEST_RATE = 50,
    /* Up to so many threads, each keeps the rate that it would have alone. */
    NARROW_TEAM = 4,
};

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

/* After a while, the period grows in proportion to the time so far. */
static uint64_t mean_period(uint64_t thread_time)
{
    if (settings.rate > 0)
        return SECOND / settings.rate;
    uint64_t age = most(thread_time, rate_time_so_far() / NARROW_TEAM);
    return least(most(age / SAMPLES_AT_FIRST_RATE, SECOND / FIRST_RATE), SECOND / LOWEST_RATE);
}

uint64_t rate_draw_period(uint64_t thread_time)
{
    uint64_t mean = mean_period(thread_time);
    uint64_t period;
    /* Programs that follow the clock, and the scheduler, work in whole milliseconds. */
    const uint64_t near = 80 * MICROSECOND;
    do {
        period = mean - mean / 8 + random_below(mean / 4);
    } while (period > near && (period + near) % MILLISECOND < 2 * near);
    return period;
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
