#include "sampler/lifecycle/sample.h"

#include "sampler/arch/calls.h"
#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/lifecycle/finish.h"
#include "sampler/lifecycle/flush.h"
#include "sampler/periods/tally.h"
#include "sampler/process/image.h"
#include "sampler/threads/thread.h"
#include "stacks/memory.h"

struct interruption {
    const siginfo_t *info;
    const void *context;
};

/* Returns the program counter. */
static uintptr_t capture_own_stack(struct thread *thread, const void *context,
                                   struct sample *sample)
{
    struct capture capture = {0};
    unwind_registers_from_context(&capture.registers, context);
    sample->stack = walk_own_stack(thread, &capture);
    sample->activity = capture.activity;
    sample->region = capture.region;
    return capture.registers.value[UNWIND_PC];
}

static bool is_in_vdso(uintptr_t pc)
{
    const struct unwind_module *module = module_table_find(&image.stacks.modules, pc);
    return module && module->start == image.stacks.modules.roots.vdso_header;
}

/* `sample` has no stack where the tick was of no interest. */
static void follow_rhythm(struct thread *thread, const struct clock_news *news,
                          const struct sample *sample, uintptr_t pc)
{
    bool is_reading_clock = !news->has_perf && !news->in_kernel && sample->stack != NO_STACK &&
                            sample->activity == ACTIVITY_WORKING && is_in_vdso(pc);
    uint32_t callers = stack_tree_parent(&image.stacks.tree, sample->stack);
    if (rhythm_note_tick(&thread->rhythm, callers, is_reading_clock)) {
        account_add_marker(&thread->account, MARKER_UNATTRIBUTED,
                           news->has_perf ? SAMPLE_KERNEL_IN_STEP : SAMPLE_IN_STEP,
                           (struct amount){.value = news->now - thread->told.in_step});
        thread->told.in_step = news->now;
    }
}

/* Extensions take each sample for all the time since the one before. So time in the kernel is told
 * as a sample of its own, at the place of the last tick there if that is recent. */
static void tell_extensions(struct thread *thread, struct sample sample,
                            const struct clock_news *news)
{
    enum {
        RECENT_SAMPLES = 16
    };
    struct told *told = &thread->told;
    uint64_t cpu_time = news->now - told->cpu;
    uint64_t kernel_time = least(told->pending_kernel_time, cpu_time);
    sample.running += cpu_time;
    if (news->kernel_tick) {
        told->kernel_place = sample;
        told->kernel_place_expires = news->now + RECENT_SAMPLES * news->weight;
    } else if (kernel_time > 0 && sample.elapsed > sample.running) {
        struct sample kernel = told->kernel_place;
        if (news->now > told->kernel_place_expires)
            kernel = (struct sample){.stack = stack_tree_intern(&image.stacks.tree, NO_STACK,
                                                                MARKER_MODULE, MARKER_KERNEL)};
        /* It gets no part of the queueing: losing the processor itself passes a point there. */
        kernel.running = kernel_time;
        kernel.is_guess = true;
        kernel.blocked = sample.blocked;
        sample.running -= kernel.running;
        sample.blocked = 0;
        kernel.elapsed = sample.elapsed - sample.running;
        extensions_note_sample(&thread->shared, &kernel);
    }
    if (news->kernel_tick && kernel_time == 0 && sample.blocked == 0)
        return;
    extensions_note_sample(&thread->shared, &sample);
    told->cpu = news->now;
    told->pending_kernel_time = 0;
}

static void handle_on_work_stack(void *argument)
{
    const struct interruption *interruption = argument;
    struct thread *thread = this_thread();
    struct account *account = &thread->account;
    struct sample sample = {.elapsed = sampler_elapsed()};
    struct clock_news news =
        clock_take_signal(&thread->clock, interruption->info, interruption->context);
    struct event_news events = event_counter_take(&thread->clock.event);
    /* Sleeps can lock a thread to the tick, so ticks that find it at one place count as one. */
    if (!news.has_perf && thread->has_just_slept)
        news.weight *= rhythm_mean_stay(&thread->rhythm);
    account_add_time(account, &news);
    thread->told.pending_kernel_time += news.kernel_time;

    bool is_timed = news.sample > 0 || news.kernel_tick > 0;
    uintptr_t pc = 0;
    if (is_timed || events.sample > 0)
        pc = capture_own_stack(thread, interruption->context, &sample);
    account_add_events(account, &sample, events);
    if (news.is_tick && thread->clock.budget.stride == 1)
        follow_rhythm(thread, &news, &sample, pc);
    if (is_timed) {
        account_add_sample(account, &sample, &news);
        thread->has_just_slept = sample.blocked > 0;
        sample.blocked += thread->shared.unsampled_sleep;
        thread->shared.unsampled_sleep = 0;
        tell_extensions(thread, sample, &news);
    }
    if (sample.stack == NO_STACK)
        return;

    if (sample.elapsed - thread->name_checked > sample.elapsed / 4) {
        thread->name_checked = sample.elapsed;
        thread_check_name(thread);
    }
    flush_if_due(sample.elapsed);
    account_drop_time(account, clock_end_sample(&thread->clock, &news));
}

static void finish_on_work_stack(void *unused)
{
    (void)unused;
    /* The signal may have interrupted a change of phase. Then the next one tries again. */
    if (!tallies_pause(0))
        return;
    tallies_resume();
    finish_if_past_deadline();
}

static void stop_sampling(struct thread *thread)
{
    if (image.is_recording)
        call_on_stack(NULL, finish_on_work_stack, thread->work_stack_end);
    if (!image.is_recording)
        clock_stop(&thread->clock);
}

void take_sample(const siginfo_t *info, const void *context)
{
    struct thread *thread = this_thread();
    if (thread && is_past_deadline()) {
        stop_sampling(thread);
        return;
    }
    if (!thread || !image.is_recording || !take_flag(&thread->is_busy, 0))
        return;
    struct interruption interruption = {info, context};
    call_on_stack(&interruption, handle_on_work_stack, thread->work_stack_end);
    drop_flag(&thread->is_busy);
}
