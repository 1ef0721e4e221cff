#include "cli/record/interrupt_cost.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <unistd.h>

#include "sampler/kernel.h"

enum {
    INTERRUPTS = 9
};

static const uint64_t period = 200 * MICROSECOND;

static int compare_gaps(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

/* The longest time between two looks at the clock, in one period of running. */
static uint64_t longest_gap(void)
{
    uint64_t longest = 0;
    uint64_t before = read_clock(CLOCK_MONOTONIC);
    for (uint64_t end = before + period; before < end;) {
        uint64_t now = read_clock(CLOCK_MONOTONIC);
        longest = now - before > longest ? now - before : longest;
        before = now;
    }
    return longest;
}

uint64_t measure_interrupt_cost(void)
{
    struct perf_event_attr clock = {.size = PERF_ATTR_SIZE_VER0,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = period,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    long descriptor = raw_syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);
    if (descriptor < 0)
        return 0;
    uint64_t gaps[INTERRUPTS];
    for (size_t index = 0; index < INTERRUPTS; index++)
        gaps[index] = longest_gap();
    close((int)descriptor);
    /* The median, since another process may have had its turn meanwhile. */
    qsort(gaps, INTERRUPTS, sizeof *gaps, compare_gaps);
    return gaps[INTERRUPTS / 2];
}
