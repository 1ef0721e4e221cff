#include "exact/kernel/x86_64/interrupt.h"

#include "base/clock.h"
#include "exact/kernel/signals.h"
#include "exact/kernel/timers.h"
#include "exact/kernel/x86_64/signal_frame.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/world.h"
#include "exact/runtime/x86_64/switch.h"
#include "exact/translator/blocks.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/x86_64/loans.h"

/* Where in the program's own code a thread is. */
struct position {
    struct block *block; /* NULL outside all blocks. */
    unsigned index;
    bool is_before_instruction;
    bool is_repeating;
};

static const uint8_t *pc_of(const mcontext_t *context)
{
    return (const uint8_t *)context->gregs[REG_RIP];
}

static bool is_between(const mcontext_t *context, const void *start, const void *end)
{
    return pc_of(context) >= (const uint8_t *)start && pc_of(context) < (const uint8_t *)end;
}

static struct position locate(const uint8_t *pc)
{
    struct block *block = code_cache_holds(pc) ? block_holding(pc) : NULL;
    struct position position = {.block = block};
    if (!block)
        return position;
    uint32_t offset = (uint32_t)(pc - block->code);
    while (position.index < block->length && block->steps[position.index + 1].code_offset <= offset)
        position.index++;
    position.is_before_instruction = block->steps[position.index].code_offset == offset;
    for (const struct repeat *repeat = block->repeats; repeat; repeat = repeat->next)
        position.is_repeating |= repeat->code == pc;
    return position;
}

static void set_stepping(struct thread *thread, mcontext_t *context, bool is_stepping)
{
    thread->machine.is_stepping = is_stepping;
    context->gregs[REG_EFL] =
        (context->gregs[REG_EFL] & ~FLAG_TRAP) | (is_stepping ? FLAG_TRAP : 0);
}

static void leave_block(struct thread *thread, mcontext_t *context, struct position position)
{
    struct registers *registers = &thread->machine.registers;
    registers_from_context(registers, context);
    registers->pc = block_address_of(position.block, position.index);
    unsigned spilled =
        position.is_before_instruction ? 0 : position.block->steps[position.index].spilled;
    for (unsigned gpr = 0; gpr < GPR_COUNT; gpr++) {
        if (spilled >> gpr & 1)
            registers->general[gpr] = thread->machine.spills[gpr];
    }
    end_loans(thread, position.block, position.index + !position.is_before_instruction);
    thread->interrupted_block = position.block;
    thread->interrupted_index = position.index;
    thread->was_repeating = position.is_repeating;
    set_stepping(thread, context, false);
    context->gregs[REG_RIP] = (greg_t)switch_to_program;
}

static void steer_to_dispatcher(struct thread *thread, mcontext_t *context)
{
    const void *pc = pc_of(context);
    struct position position = locate(pc);
    if (position.is_before_instruction || position.is_repeating)
        leave_block(thread, context, position);
    else if (pc == switch_from_exit || pc == switch_from_helper)
        set_stepping(thread, context, false);
    else if (code_cache_holds(pc) || thread->machine.is_stepping)
        set_stepping(thread, context, true);
    else if (is_between(context, switch_leaving, switch_left))
        context->gregs[REG_RIP] = (greg_t)switch_leaving;
    else if (is_between(context, system_call_pending, system_call_made))
        context->gregs[REG_RIP] = (greg_t)system_call_not_made;
}

static void hold_signals(struct thread *thread, ucontext_t *context)
{
    uint64_t *mask = (uint64_t *)&context->uc_sigmask;
    if (!thread->signals.is_held)
        thread->signals.program_mask = *mask;
    *mask = HELD_SIGNALS;
    thread->signals.is_held = thread->machine.needs_attention = true;
}

static struct arrival arrival_of(const siginfo_t *info, const mcontext_t *context)
{
    const greg_t *saved = context->gregs;
    return (struct arrival){
        .info = *info,
        .details = {saved[REG_ERR], saved[REG_TRAPNO], saved[REG_CR2]},
        .time = is_from_timer(info) ? read_clock(CLOCK_MONOTONIC) : 0,
        .ends_system_call = pc_of(context) == (const uint8_t *)system_call_made,
    };
}

static void on_fault(struct thread *thread, const siginfo_t *info, ucontext_t *context)
{
    mcontext_t *machine = &context->uc_mcontext;
    if (info->si_signo == SIGTRAP && info->si_code == TRAP_TRACE) {
        give_up("the program single-steps itself, which --exact cannot follow.\n"
                "Record without --exact.");
    }
    struct position position = locate(pc_of(machine));
    if (position.block) {
        hold_signals(thread, context);
        struct arrival arrival = arrival_of(info, machine);
        if (info->si_addr == pc_of(machine) && info->si_signo != SIGSEGV)
            arrival.info.si_addr = (void *)block_address_of(position.block, position.index);
        /* If another signal came first, the instruction will fault again after it. */
        if (thread->signals.arrived.info.si_signo == 0)
            thread->signals.arrived = arrival;
        leave_block(thread, machine, position);
    } else if (is_between(machine, guarded_start, guarded_failure)) {
        machine->gregs[REG_RIP] = (greg_t)guarded_failure;
    } else if (code_cache_holds(pc_of(machine)) &&
               thread_grow_frames(thread, (uint64_t)info->si_addr)) {
        machine->gregs[REG_RCX] = (greg_t)thread->top;
    } else {
        give_up("the exact engine got signal %lu at its offset 0x%lx, for address 0x%lx.\n"
                "Either the program overwrote the engine's memory, or this is a bug in sonde.",
                (uint64_t)info->si_signo, (uint64_t)pc_of(machine) - (uint64_t)on_signal,
                (uint64_t)info->si_addr);
    }
}

void on_signal(int signal, siginfo_t *info, void *raw_context)
{
    struct thread *thread = current_thread();
    ucontext_t *context = raw_context;
    mcontext_t *machine = &context->uc_mcontext;
    if (signal == SIGTRAP && info->si_code == TRAP_TRACE && thread->machine.is_stepping) {
        steer_to_dispatcher(thread, machine);
        return;
    }
    /* A program can send itself what looks like a fault. */
    if ((FAULT_SIGNALS & SIGNAL_BIT(signal)) && info->si_code > 0 &&
        pc_of(machine) != (const uint8_t *)system_call_made) {
        on_fault(thread, info, context);
        return;
    }
    struct thread_signals *signals = &thread->signals;
    bool has_slipped = signals->is_held && (FAULT_SIGNALS & SIGNAL_BIT(signal));
    hold_signals(thread, context);
    bool is_poke = signal == POKE_SIGNAL && info->si_code == SI_QUEUE &&
                   info->si_value.sival_int == POKE_VALUE;
    if (has_slipped) {
        signals->slipped[signal] = *info;
        signals->slipped_signals |= SIGNAL_BIT(signal);
    } else if (!is_poke) {
        signals->arrived = arrival_of(info, machine);
    }
    steer_to_dispatcher(thread, machine);
}
