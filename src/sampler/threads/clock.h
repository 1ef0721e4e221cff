/* What sends a thread the sample signal. It holds no descriptor, and is safe at signal time.
 *
 * A user-mode perf clock gives the rate that was asked for, but is blind while the thread is in the
 * kernel. A CPU timer sees the kernel, but fires only on the scheduler's tick. A thread has both,
 * and then only those timer signals count that found it in the kernel. Where perf is denied, the
 * timer works alone. Neither runs while the thread sleeps, so neither cuts a sleep short. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "sampler/threads/perf_event.h"

/* A zeroed struct is a stopped clock. Only its own thread may use it. */
struct thread_clock {
    bool has_timer;
    bool awaits_perf;
    int timer;
    uint64_t timer_period;
    struct perf_event perf;
    struct perf_event event;
};

enum tick {
    TICK_FOREIGN, /* The program's own signal. */
    TICK_TIMER,
    TICK_PERF, /* From the perf clock or from the event. */
};

/* Once per image, after the settings are read. */
void clocks_prepare(void);

/* The CPU time that may normally pass between two signals. */
uint64_t clocks_longest_period(void);

/* All signals must be blocked. */
void clock_start(struct thread_clock *clock);
void clock_stop(struct thread_clock *clock);

/* For a call that may spend long in the kernel, and would begin again after each signal. */
void clock_pause_timer(const struct thread_clock *clock, bool is_paused);

/* To be called for each timer signal. The perf clock starts at the first, which spares short
 * threads and processes its cost. */
void clock_note_timer_tick(struct thread_clock *clock);

/* How often the event has occurred since the last call. */
uint64_t clock_take_events(struct thread_clock *clock);

enum tick tick_of(const siginfo_t *info);
