#include "sampler/threads/clock.h"

#include <linux/perf_event.h>
#include <sys/utsname.h>

#include "sampler/extension.h"
#include "sampler/kernel.h"
#include "sampler/process/settings.h"
#include "sampler/stacks/text.h"

static struct {
    uint64_t period;
    uint64_t scheduler_tick;
    bool wants_perf;
    bool timer_spares_sleeps;
} plan;

/* Before Linux 5.10 a CPU timer could fire just as its thread was going to sleep, and wake it.
 * Since then it fires on the way back to user mode. */
static bool timer_spares_sleeps(void)
{
    struct utsname system = {0};
    raw_syscall(SYS_uname, &system);
    const char *release = system.release;
    uint64_t major = text_take_number(&release);
    return major > 5 || (major == 5 && text_take_number(&release) >= 10);
}

void clocks_prepare(void)
{
    struct timespec resolution = {.tv_nsec = 10 * MILLISECOND};
    raw_syscall(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
    plan.scheduler_tick = (uint64_t)resolution.tv_nsec;
    /* A little off the round number, so as not to keep step with a program's own rhythm. Longer,
     * since a shorter one can match the scheduler's time slice less the cost of a switch. */
    plan.period = SECOND / settings.rate * 10291 / 10000;
    plan.timer_spares_sleeps = timer_spares_sleeps();
    plan.wants_perf = !plan.timer_spares_sleeps || plan.period < 4 * plan.scheduler_tick;
}

uint64_t clocks_longest_period(void)
{
    return plan.period + plan.scheduler_tick;
}

static void program_timer(const struct thread_clock *clock, uint64_t period)
{
    struct timespec interval = {(time_t)(period / SECOND), (long)(period % SECOND)};
    struct itimerspec schedule = {interval, interval};
    if (clock->has_timer)
        raw_syscall(SYS_timer_settime, clock->timer, 0, &schedule, 0);
}

static void set_timer(struct thread_clock *clock, uint64_t period)
{
    clock->timer_period = period;
    program_timer(clock, period);
}

void clock_pause_timer(const struct thread_clock *clock, bool is_paused)
{
    program_timer(clock, is_paused ? 0 : clock->timer_period);
}

static void start_timer(struct thread_clock *clock, uint64_t period)
{
    struct sigevent delivery = {.sigev_notify = SIGEV_THREAD_ID,
                                .sigev_signo = SAMPLE_SIGNAL,
                                .sigev_value.sival_ptr = &plan,
                                ._sigev_un._tid = (int)raw_syscall(SYS_gettid)};
    clock->has_timer =
        raw_syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &delivery, &clock->timer) == 0;
    set_timer(clock, period);
}

static void start_perf_clock(struct thread_clock *clock)
{
    if (!perf_event_start(&clock->perf, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, plan.period,
                          false))
        sampler_note(false,
                     "The perf clock is denied here, so CPU timers took the samples, at most one "
                     "per scheduler tick. Totals are as exact, but shares are coarser.");
}

static void start_event(struct thread_clock *clock)
{
    const struct event_setting *event = &settings.event;
    if (!perf_event_start(&clock->event, event->type, event->config, event->period, true))
        sampler_note(true, "Some threads could not open the event, so its count is too low. "
                           "Raise ulimit -l, or run fewer threads.");
}

void clock_start(struct thread_clock *clock)
{
    *clock = (struct thread_clock){0};
    if (settings.event.name)
        start_event(clock);
    if (plan.timer_spares_sleeps)
        start_timer(clock, plan.wants_perf ? plan.scheduler_tick / 16 : plan.period);
    clock->awaits_perf = clock->has_timer && plan.wants_perf;
    if (!clock->has_timer)
        start_perf_clock(clock);
    if (!clock->has_timer && !clock->perf.mapping)
        start_timer(clock, plan.period);
    if (!clock->has_timer && !clock->perf.mapping)
        sampler_note(true, "Some threads got neither a perf clock nor a timer, so their time is "
                           "under [not sampled]. Raise ulimit -i.");
}

void clock_note_timer_tick(struct thread_clock *clock)
{
    if (!clock->awaits_perf)
        return;
    clock->awaits_perf = false;
    start_perf_clock(clock);
    if (!clock->perf.mapping)
        set_timer(clock, plan.period);
}

void clock_stop(struct thread_clock *clock)
{
    struct thread_clock stopped = *clock;
    *clock = (struct thread_clock){0};
    if (stopped.has_timer)
        raw_syscall(SYS_timer_delete, stopped.timer);
    perf_event_stop(&stopped.perf);
    perf_event_stop(&stopped.event);
}

uint64_t clock_take_events(struct thread_clock *clock)
{
    return perf_event_take_overflows(&clock->event) * settings.event.period;
}

enum tick tick_of(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &plan)
        return TICK_TIMER;
    return info->si_code == POLL_IN ? TICK_PERF : TICK_FOREIGN;
}
