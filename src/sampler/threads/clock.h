/* Decides when a thread is sampled, and how much time each sample stands for.
 *
 * Every moment of CPU time has a known chance of being sampled, and a sample's weight is the
 * inverse of that chance. So shares are unbiased however short the thread, and however the rate
 * changes. The perf clock takes the samples in user mode and measures the time in the kernel, and
 * the timer tells where that was spent. Where perf is denied the timer works alone, and where the
 * timer could wake a sleeper, perf does. Neither runs while the thread sleeps.
 *
 * Safe at signal time, with all signals blocked. Only its own thread may use it, unless stated. */
#pragma once

#include "sampler/threads/budget.h"
#include "sampler/threads/crowd.h"
#include "sampler/threads/event_counter.h"
#include "sampler/threads/perf_clock.h"
#include "sampler/threads/tick_timer.h"

/* A zeroed struct is a stopped clock. Times are on the thread's CPU clock. */
struct thread_clock {
    struct perf_clock perf;
    struct tick_timer timer;
    struct event_counter event;
    struct crowd crowd;
    struct sample_budget budget;
    uint64_t start;
    uint64_t next_change; /* Of the perf clock's period. */
    uint64_t last_signal, last_in_kernel;
    uint64_t last_user_time, last_tick_time; /* By the scheduler's ticks, at the last signal. */
    uint64_t resumes; /* After a long sample, when the program is running again. */
};

/* What has become known about a thread's time. Amounts are 0 where they do not apply. */
struct clock_news {
    uint64_t now;
    uint64_t weight;      /* Of a sample, as errors must count it. 0 if none could be taken. */
    uint64_t sample;      /* The present place stands for this much. */
    uint64_t kernel_tick; /* It stands for this much of the time in the kernel. */
    uint64_t kernel_points, kernel_time;
    uint64_t lost_samples;
    bool is_tick; /* The signal came at a tick of the scheduler. */
    bool in_kernel;
    bool has_perf; /* Or else the timer works alone. */
};

/* Once per image, after the settings are read. */
void clocks_prepare(void);

void clock_start(struct thread_clock *clock);
void clock_stop(struct thread_clock *clock);

bool clock_has_timer_alone(const struct thread_clock *clock);

/* Or else it is the program's own. */
bool is_clock_signal(const siginfo_t *info);

struct clock_news clock_take_signal(struct thread_clock *clock, const siginfo_t *info,
                                    const void *context);

/* Forgets the points up to `now`, which passed while the sampler itself had signals blocked. */
void clock_pass_over(struct thread_clock *clock, uint64_t now);

/* After the work on a signal that led to a sample. If that took so long that points were lost
 * to it, returns the time, which is not the program's; else 0. */
uint64_t clock_end_sample(struct thread_clock *clock, const struct clock_news *news);

/* From any thread: the news of thread `tid` since its last signal. */
struct clock_news clock_settle(struct thread_clock *clock, uint32_t tid);
