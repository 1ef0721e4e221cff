/* When threads start in quick succession, one in a *crowd* gets a perf clock and stands for the
 * others. That holds until each one's first timer signal. Safe at signal time. */
#pragma once

#include <stdint.h>

/* A zeroed struct is that of a thread which stands for itself alone. */
struct crowd {
    uint64_t size;
    uint64_t period; /* Of the one that has a perf clock. */
};

/* Once per image. */
void crowds_prepare(void);

/* For a thread that starts now, and would by itself be sampled with `period`. */
struct crowd crowd_join(uint64_t period);

/* Chance picks a thread with all its points, so the error grows with the square of the thread's
 * time. This is the weight that says so for the stretch between two ages of the thread. */
static inline uint64_t crowd_weight(struct crowd crowd, uint64_t from, uint64_t to)
{
    /* Half as much again, since few are picked and their lives differ widely. */
    return crowd.size * (from + to) * 3 / 2;
}
