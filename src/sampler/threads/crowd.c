#include "sampler/threads/crowd.h"

#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/threads/rate.h"

enum {
    CROWD_MEMORY = 64, /* Threads. */
    LARGEST_CROWD = 64,
};

/* A thread's perf clock costs up to a tenth of a millisecond. */
static const uint64_t time_per_new_clock = 4 * MILLISECOND;
/* With any shorter, the threads that get one would be slower than those that they stand for. */
static const uint64_t shortest_crowd_period = 250 * MICROSECOND;

static struct {
    uint64_t last, usual_gap;
} arrivals;

void crowds_prepare(void)
{
    arrivals.usual_gap = 4 * time_per_new_clock;
}

/* Of how many threads like this one only one can afford a perf clock. */
static uint64_t count_crowd(void)
{
    uint64_t now = rate_time_so_far();
    uint64_t last = __atomic_exchange_n(&arrivals.last, now, __ATOMIC_RELAXED);
    uint64_t usual = __atomic_load_n(&arrivals.usual_gap, __ATOMIC_RELAXED);
    uint64_t gap = least(now - least(now, last), CROWD_MEMORY * time_per_new_clock);
    usual = ((CROWD_MEMORY - 1) * usual + gap) / CROWD_MEMORY + 1;
    __atomic_store_n(&arrivals.usual_gap, usual, __ATOMIC_RELAXED);
    return least(most(time_per_new_clock / usual, 1), LARGEST_CROWD);
}

struct crowd crowd_join(uint64_t period)
{
    uint64_t size = count_crowd();
    return size > 1 ? (struct crowd){size, most(period / size, shortest_crowd_period)}
                    : (struct crowd){0};
}
