#include "sampler/threads/clock.h"

#include "sampler/bounds.h"
#include "sampler/extension.h"
#include "sampler/kernel.h"
#include "sampler/threads/perf_event.h"
#include "sampler/threads/rate.h"

enum {
    POINTS_PER_PERIOD = 32,
    TIMER_IDLES_AFTER = 8, /* Periods. */
    IDLE_TIMER_FACTOR = 4,
};

static const uint64_t shortest_time_per_period = 60 * MILLISECOND;
/* Signals that were held up by the handler arrive within this. */
static const uint64_t time_to_resume = 50 * MICROSECOND;

void clocks_prepare(void)
{
    perf_events_prepare();
    tick_timers_prepare();
    crowds_prepare();
}

static uint64_t point_weight(const struct thread_clock *clock)
{
    return clock->crowd.size ? clock->crowd.size * clock->crowd.period : clock->perf.period;
}

static void fall_back_on_timer(struct thread_clock *clock)
{
    if (point_weight(clock))
        return;
    if (!clock->timer.is_running)
        tick_timer_start(&clock->timer, rate_draw_period(0));
    if (clock->timer.is_running)
        sampler_note(false, "The perf clock is denied here, so CPU timers took the samples, at "
                            "most one per scheduler tick. Totals are as exact, but shares are "
                            "coarser.");
    else
        sampler_note(true, "Some threads got neither a perf clock nor a timer, so their time is "
                           "under [not sampled]. Raise ulimit -i.");
}

static void note_signal(struct thread_clock *clock, uint32_t tid, uint64_t now)
{
    clock->last_signal = now;
    clock->last_user_time = read_clock(thread_cpu_clock(tid, CPU_CLOCK_USER_TICKS));
    clock->last_tick_time = read_clock(thread_cpu_clock(tid, CPU_CLOCK_TICKS));
}

void clock_start(struct thread_clock *clock)
{
    *clock = (struct thread_clock){.budget.stride = 1};
    uint64_t period = rate_draw_period(0);
    if (tick_timers_spare_sleeps())
        tick_timer_start(&clock->timer, period);
    if (clock->timer.is_running && perf_clocks_may_work())
        clock->crowd = crowd_join(period);
    if (random_below(clock->crowd.size ?: 1) == 0)
        perf_clock_start(&clock->perf, clock->crowd.period ?: period);
    fall_back_on_timer(clock);
    event_counter_start(&clock->event);
    clock->start = read_clock(CLOCK_THREAD_CPUTIME_ID);
    note_signal(clock, 0, clock->start);
}

void clock_stop(struct thread_clock *clock)
{
    struct thread_clock stopped = *clock;
    *clock = (struct thread_clock){0};
    tick_timer_stop(&stopped.timer);
    perf_clock_stop(&stopped.perf);
    event_counter_stop(&stopped.event);
}

bool clock_has_timer_alone(const struct thread_clock *clock)
{
    return clock->timer.is_running && point_weight(clock) == 0;
}

bool is_clock_signal(const siginfo_t *info)
{
    /* A socket's urgent data has none of these codes. An event that fails may send the last. */
    return is_timer_signal(info) || (info->si_code >= POLL_IN && info->si_code <= POLL_HUP);
}

static struct clock_news catch_up(struct thread_clock *clock, uint32_t tid, bool is_last)
{
    struct clock_news news = {.now = read_clock(thread_cpu_clock(tid, CPU_CLOCK_EXACT)),
                              .has_perf = point_weight(clock) > 0};
    uint64_t period = point_weight(clock) ?: clock->timer.period;
    if (period == 0 || news.now < clock->last_signal)
        return news;
    uint64_t gap = news.now - clock->last_signal, earlier_user_time = clock->last_user_time;
    uint64_t earlier_tick_time = clock->last_tick_time;
    note_signal(clock, tid, news.now);
    rate_add_time(gap);

    /* So long in user mode without a signal, and the program must have been blocking them.
     * Ticks are compared with ticks, as a thread that shares its processor may meet only half. */
    uint64_t user_time = clock->last_user_time - earlier_user_time;
    uint64_t tick_time = clock->last_tick_time - earlier_tick_time;
    uint64_t longest = 2 * period + 3 * scheduler_tick();
    bool is_held_up =
        gap > longest + clock->timer.period && user_time > most(longest, tick_time / 4 * 3);
    uint64_t silent = perf_clock_take_silent(&clock->perf, news.now, is_last || is_held_up);
    if (is_held_up) {
        news.lost_samples = gap / period;
    } else {
        uint64_t age = news.now - clock->start;
        news.weight =
            most(period * clock->budget.stride, crowd_weight(clock->crowd, age - gap, age));
        /* Ticks cannot be placed at random, and a round that nearly matches them scatters more. */
        news.weight *= news.has_perf ? 1 : 2;
        news.kernel_points = silent;
        news.kernel_time = silent * period;
        clock->last_in_kernel = silent > 0 ? news.now : clock->last_in_kernel;
    }
    return news;
}

struct clock_news clock_settle(struct thread_clock *clock, uint32_t tid)
{
    return catch_up(clock, tid, true);
}

static void take_timer_signal(struct thread_clock *clock, const void *context,
                              struct clock_news *news)
{
    uint64_t period = rate_draw_period(news->now - clock->start);
    /* Beside perf, the timer is only for the kernel, so it can idle in a run that keeps out. */
    bool may_idle = news->has_perf && news->now - clock->start > SECOND &&
                    news->now - clock->last_in_kernel > TIMER_IDLES_AFTER * period;
    struct timer_news timer =
        tick_timer_take_signal(&clock->timer, context, clock->last_user_time,
                               may_idle ? IDLE_TIMER_FACTOR * period : period);
    news->is_tick = true;
    news->in_kernel = timer.in_kernel;
    if (!news->has_perf)
        news->sample = timer.time;
    else if (timer.in_kernel)
        news->kernel_tick = timer.time;
    if (clock->crowd.size) {
        clock->crowd = (struct crowd){0};
        perf_clock_start(&clock->perf, period);
    }
}

static void take_perf_signal(struct thread_clock *clock, struct clock_news *news)
{
    if (!perf_clock_take_signal(&clock->perf, news->now))
        return;
    news->sample = point_weight(clock);
    if (!clock->perf.lead_period && (clock->crowd.size || news->now < clock->next_change))
        return;
    uint64_t period =
        clock->crowd.size ? clock->perf.period : rate_draw_period(news->now - clock->start);
    clock->next_change = news->now + most(POINTS_PER_PERIOD * period, shortest_time_per_period);
    perf_clock_change_period(&clock->perf, period);
}

struct clock_news clock_take_signal(struct thread_clock *clock, const siginfo_t *info,
                                    const void *context)
{
    uint64_t last_signal = clock->last_signal;
    struct clock_news news = catch_up(clock, 0, false);
    if (clock->budget.stride == 0)
        return news;
    if (is_timer_signal(info))
        take_timer_signal(clock, context, &news);
    else if (!is_event_signal(&clock->event, info) && news.now >= clock->resumes)
        take_perf_signal(clock, &news);
    if (news.has_perf)
        fall_back_on_timer(clock);

    bool is_taken =
        news.weight > 0 && news.now >= clock->resumes && random_below(clock->budget.stride) == 0;
    news.sample *= is_taken ? clock->budget.stride : 0;
    news.kernel_tick *= is_taken ? clock->budget.stride : 0;
    budget_earn(&clock->budget, news.now - last_signal);
    return news;
}

void clock_pass_over(struct thread_clock *clock, uint64_t now)
{
    clock->resumes = now + time_to_resume;
    perf_clock_take_silent(&clock->perf, clock->resumes, true);
    note_signal(clock, 0, now);
}

uint64_t clock_end_sample(struct thread_clock *clock, const struct clock_news *news)
{
    uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t cost = now - news->now;
    uint64_t period = clock->perf.period ?: clock->timer.period;
    if (period == 0)
        return 0;
    budget_spend(&clock->budget, cost, period);
    if (cost <= period / 2)
        return 0;
    clock_pass_over(clock, now);
    return clock->resumes - news->now;
}
