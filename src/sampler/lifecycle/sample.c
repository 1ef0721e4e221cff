#include "sampler/lifecycle/sample.h"

#include "sampler/kernel.h"
#include "sampler/lifecycle/flush.h"
#include "sampler/process/image.h"
#include "sampler/stacks/memory.h"
#include "sampler/threads/thread.h"
#include "sampler/x86_64/calls.h"

enum {
    /* After a sample, a thread runs this many times its cost before the next, so that even very
     * deep stacks at the top rate take no more than a tenth of the time. */
    REST_FACTOR = 9,
    PLAUSIBLE_PERIODS = 8,
};

struct interruption {
    enum tick tick;
    const void *context;
};

static uint32_t capture_own_stack(struct thread *thread, const void *context,
                                  struct capture *capture)
{
    unwind_registers_from_context(&capture->registers, context);
    uintptr_t sp = capture->registers.value[UNWIND_SP];
    if (sp >= thread->stack_start && sp < thread->stack_end) {
        capture->direct_start = sp;
        capture->direct_end = thread->stack_end;
    }
    capture->status = &thread->shared.status;
    return capture_stack(&image.stacks, thread->walker, capture);
}

static void record_sample(struct thread *thread, const struct interruption *interruption)
{
    struct account *account = &thread->account;
    bool is_beside_perf = interruption->tick == TICK_TIMER && thread->clock.perf.mapping;
    uint64_t events = clock_take_events(&thread->clock);
    uint64_t kernel_time = is_beside_perf ? account_new_kernel_time(account) : 0;
    bool is_timed = events == 0 ? !is_beside_perf || kernel_time > 0 : kernel_time > 0;
    if (!is_timed && events == 0)
        return;
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (cpu < thread->rest_until && events == 0 && kernel_time == 0)
        return;

    struct sample sample = {.elapsed = sampler_elapsed()};
    struct capture capture = {0};
    sample.stack = capture_own_stack(thread, interruption->context, &capture);
    sample.activity = capture.activity;
    sample.region = capture.region;
    if (events > 0)
        account_charge_events(account, &sample, events);
    if (is_timed) {
        uint64_t plausible = PLAUSIBLE_PERIODS * clocks_longest_period() + 2 * thread->rest;
        /* A long stay in the kernel is time that this sample may fairly stand for. */
        if (!is_beside_perf && cpu - account->cpu > plausible)
            plausible += account_new_kernel_time(account);
        account_charge(account, &sample, cpu, kernel_time, plausible);
        extensions_note_sample(&thread->shared, &sample);
    }
    thread->rest = REST_FACTOR * (read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu);
    thread->rest_until = cpu + thread->rest;

    if (sample.elapsed - thread->name_checked > sample.elapsed / 4) {
        thread->name_checked = sample.elapsed;
        thread_check_name(thread);
    }
    flush_if_due(sample.elapsed);
}

static void handle_on_work_stack(void *argument)
{
    const struct interruption *interruption = argument;
    struct thread *thread = this_thread();
    record_sample(thread, interruption);
    if (interruption->tick == TICK_TIMER && thread->clock.awaits_perf) {
        clock_note_timer_tick(&thread->clock);
        account_new_kernel_time(&thread->account);
    }
}

void take_sample(enum tick tick, const void *context)
{
    struct thread *thread = this_thread();
    /* The time of a sample that is passed over goes to the next one. */
    if (!thread || !image.is_recording || !take_flag(&thread->is_busy, 0))
        return;
    struct interruption interruption = {tick, context};
    call_on_stack(&interruption, handle_on_work_stack, thread->work_stack_end);
    drop_flag(&thread->is_busy);
}

uint32_t sampler_address_stack(uintptr_t address)
{
    return image.is_recording ? capture_address(&image.stacks, address) : NO_STACK;
}
