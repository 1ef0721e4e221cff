#include "exact/dispatcher/dispatcher.h"

#include "exact/counting/stacks.h"
#include "exact/dispatcher/phases.h"
#include "exact/dispatcher/transfers.h"
#include "exact/kernel/endings.h"
#include "exact/kernel/signals.h"
#include "exact/kernel/system_calls.h"
#include "exact/output/recorder.h"
#include "exact/runtime/arch/switch.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"
#include "exact/translator/arch/loans.h"
#include "exact/translator/arch/path_code.h"
#include "exact/translator/arch/repeats.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/deferred_counts.h"
#include "exact/translator/linker.h"
#include "exact/translator/replay.h"

void dispatcher_init(void)
{
    blocks_init();
    counters_init();
    contexts_init();
    code_cache_init();
    linker_reset();
}

static void forget_code(void)
{
    tell_tools(flushing);
    linker_reset();
}

static void forget_cold_contexts(void)
{
    stacks_spare_contexts();
    contexts_sweep();
}

static void collect_and(void (*forget)(void))
{
    for (struct thread *thread = world_first_thread(); thread; thread = thread->next) {
        recorder_collect(thread);
        tallies_drop(&thread->contexts); /* Their keys or nodes will get new meanings. */
    }
    forget();
    for (struct thread *thread = world_first_thread(); thread; thread = thread->next)
        calls_resume(thread);
}

void dispatcher_flush(void)
{
    collect_and(forget_code);
}

/* The counts wait for the next checkpoint, whose thread is sure to have a descriptor free. */
static void make_room(struct thread *self, bool (*is_full)(void), void (*forget)(void))
{
    world_lock(self);
    if (is_full()) {
        world_stop(self, NULL, FOREVER);
        collect_and(forget);
        world_resume();
    }
    world_unlock();
}

static void leave_trace(struct thread *thread, const struct deferred_counts *deferred)
{
    replay_once(thread, deferred);
    deferred_apply(thread, deferred);
}

static void count_interruption(struct thread *thread)
{
    struct block *block = thread->interrupted_block;
    thread->interrupted_block = NULL;
    if (block->deferred)
        leave_trace(thread, block->deferred);
    if (thread->was_repeating)
        repeat_count_interrupted(thread, block, thread->interrupted_index);
    if (thread->interrupted_index > 0)
        count_path(thread, link_interruption(block, thread->interrupted_index), 1);
    else if (block->deferred)
        add_to_counter(thread, block->deferred->trace_edge->counter, 1);
}

const uint8_t *dispatch_resume(struct thread *thread)
{
    if (thread->interrupted_block)
        count_interruption(thread);
    if (atomic_load_explicit(&thread->must_stop, memory_order_relaxed)) {
        world_park(thread);
        world_unpark(thread);
    }
    if (thread->machine.needs_attention) {
        thread->machine.needs_attention = false;
        tell_tools(at_safe_point, thread);
        signals_deliver(thread);
    }
    if (thread->countdown < 0)
        tell_tools(countdown_ended, thread);
    /* Callgrind's options may yet take counts back. */
    if (tallies_are_mostly_new(&thread->contexts) && !settings.dump_writer) {
        world_lock(thread);
        recorder_collect_contexts(thread);
        world_unlock();
    }
    if (linker_is_full())
        make_room(thread, linker_is_full, forget_code);
    if (contexts_are_full())
        make_room(thread, contexts_are_full, forget_cold_contexts);
    thread->may_have_deferred = true;
    return block_entry(link_block(PROGRAM_COUNTER(thread)));
}

/* A call that is made again after a signal is counted once, so that signals change no count. */
static void make_system_call(struct thread *thread, struct exit *exit)
{
    count_path(thread, link_exit(thread, exit, false), 1);
    if (phases_take_system_call(thread) || system_call_run(thread))
        return;
    PROGRAM_COUNTER(thread) -= SYSCALL_INSTRUCTION_SIZE;
    struct block *again = link_block(PROGRAM_COUNTER(thread));
    if (again->length > 0)
        count_path(thread, link_interruption(again, 1), -1);
}

static void refuse_instruction(struct thread *thread, const struct exit *exit)
{
    struct place place = place_in(exit->block->module, exit->block->address);
    const char *file = place.module->record.path ? place.module->record.path : "generated code";
    PROGRAM_COUNTER(thread) = exit->block->address;
    if (exit->target == INSTRUCTION_STOP) {
        phases_reach_stop(thread, place);
    } else if (exit->target == INSTRUCTION_CUT_SHORT) {
        signals_raise_fetch_fault(thread);
    } else if (exit->target == INSTRUCTION_UNDEFINED && signals_are_handled(thread, SIGILL)) {
        recorder_warn(thread->process,
                      "The bytes at 0x%lx in %s are no instruction that sonde knows, so the "
                      "program got SIGILL there.",
                      place.address, file);
        signals_raise(thread, SIGILL, ILL_ILLOPN, PROGRAM_COUNTER(thread));
    } else if (exit->target == INSTRUCTION_UNDEFINED) {
        complain("the bytes at 0x%lx in %s are no instruction that --exact knows.\n"
                 "If the program runs without sonde, build it for an older processor.",
                 place.address, file);
        signals_raise(thread, SIGILL, ILL_ILLOPN, PROGRAM_COUNTER(thread));
    } else {
        stop_unsupported(thread,
                         "the instruction at 0x%lx in %s uses %%gs, a far jump or a 32-bit "
                         "system call",
                         place.address, file);
    }
}

const uint8_t *dispatch_exit(struct thread *thread)
{
    if (thread->machine.argument == DISPATCH_COUNTDOWN)
        return dispatch_resume(thread);
    if (thread->machine.argument == DISPATCH_RETURN) {
        give_back_registers(thread);
        transfer_by_return(thread, 0);
        return dispatch_resume(thread);
    }
    struct exit *exit = exit_at(thread->machine.argument);
    uint64_t computed_target = exit->borrows ? give_back_registers(thread) : 0;
    end_loans(thread, exit->block, exit->length);
    PROGRAM_COUNTER(thread) = exit->is_indirect ? computed_target : exit->target;
    if (exit->block->deferred)
        leave_trace(thread, exit->block->deferred);
    switch (exit->kind) {
    case EXIT_RETURN:
        count_path(thread, link_exit(thread, exit, false), 1);
        transfer_by_return(thread, exit->target);
        break;
    case EXIT_SYSTEM_CALL:
        make_system_call(thread, exit);
        break;
    case EXIT_STALE:
        lock_take(&translator_lock);
        invalidate_block(exit->block);
        lock_release(&translator_lock);
        break;
    case EXIT_IMPOSSIBLE:
        refuse_instruction(thread, exit);
        break;
    default:
        transfer_through(thread, exit);
        break;
    }
    return dispatch_resume(thread);
}

const uint8_t *dispatch_helper(struct thread *thread)
{
    const struct helper *helper = (const void *)(code_cache.start + thread->machine.argument);
    helper->function(thread, helper->argument);
    thread->may_have_deferred = true;
    return (const uint8_t *)(helper + 1);
}
