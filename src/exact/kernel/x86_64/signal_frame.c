#include "exact/kernel/x86_64/signal_frame.h"

#include "exact/kernel/alternate_stack.h"
#include "exact/runtime/x86_64/processor.h"
#include "exact/runtime/x86_64/switch.h"

enum {
    CONTEXT_FLAGS = 0x7, /* UC_FP_XSTATE, UC_SIGCONTEXT_SS and UC_STRICT_RESTORE_SS */
    STACK_ALIGNMENT = 16,
    CHANGEABLE_FLAGS = STATUS_FLAGS | FLAG_DIRECTION | FLAG_ALIGNMENT_CHECK | FLAG_IDENTIFICATION,
};

#define USER_SEGMENTS INT64_C(0x002b000000000033)

/* The C library's ucontext_t starts alike, but has a larger mask. */
struct signal_frame {
    uint64_t return_address;
    struct {
        uint64_t flags;
        uint64_t link;
        stack_t stack;
        mcontext_t machine;
        uint64_t mask;
    } context;
    siginfo_t info;
};

static const uint8_t context_slots[GPR_COUNT] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

void registers_from_context(struct registers *registers, const mcontext_t *context)
{
    for (unsigned gpr = 0; gpr < GPR_COUNT; gpr++)
        registers->general[gpr] = (uint64_t)context->gregs[context_slots[gpr]];
    registers->flags &= ~(uint64_t)CHANGEABLE_FLAGS;
    registers->flags |= context->gregs[REG_EFL] & CHANGEABLE_FLAGS;
}

static void describe_interruption(struct signal_frame *frame, const struct thread *thread,
                                  const struct arrival *arrival)
{
    const struct registers *registers = &thread->machine.registers;
    greg_t *saved = frame->context.machine.gregs;
    for (unsigned gpr = 0; gpr < GPR_COUNT; gpr++)
        saved[context_slots[gpr]] = (greg_t)registers->general[gpr];
    saved[REG_RIP] = (greg_t)registers->pc;
    saved[REG_EFL] = (greg_t)registers->flags;
    saved[REG_CSGSFS] = USER_SEGMENTS;
    saved[REG_ERR] = (greg_t)arrival->details.error;
    saved[REG_TRAPNO] = (greg_t)arrival->details.trap;
    saved[REG_CR2] = (greg_t)arrival->details.address;
    saved[REG_OLDMASK] = (greg_t)thread->signals.program_mask;
    frame->context.flags = CONTEXT_FLAGS;
    frame->context.stack = thread->signals.alternate_stack;
    frame->context.mask = thread->signals.program_mask;
    frame->info = arrival->info;
}

bool signal_frame_push(struct thread *thread, const struct arrival *arrival,
                       const struct signal_action *action)
{
    struct registers *registers = &thread->machine.registers;
    stack_t alternate = alternate_stack_get(thread);
    bool switches =
        (action->flags & SA_ONSTACK) && !(alternate.ss_flags & (SS_ONSTACK | SS_DISABLE));
    uint64_t top = switches ? (uint64_t)alternate.ss_sp + alternate.ss_size
                            : registers->general[RSP] - RED_ZONE_SIZE;

    _Alignas(VECTOR_STATE_ALIGNMENT) uint8_t vectors[VECTOR_STATE_LIMIT];
    size_t vectors_size = vector_state_save(vectors);
    uint64_t vectors_address = (top - vectors_size) & -(uint64_t)VECTOR_STATE_ALIGNMENT;
    struct signal_frame frame = {.return_address = action->restorer};
    uint64_t address =
        ((vectors_address - sizeof frame) & -(uint64_t)STACK_ALIGNMENT) - RETURN_ADDRESS_SIZE;
    describe_interruption(&frame, thread, arrival);
    frame.context.machine.fpregs = (fpregset_t)vectors_address;
    if ((switches || (alternate.ss_flags & SS_ONSTACK)) && !alternate_stack_holds(thread, address))
        return false;
    if (!guarded_copy((void *)vectors_address, vectors, vectors_size) ||
        !guarded_copy((void *)address, &frame, sizeof frame))
        return false;

    alternate_stack_disarm_if_asked(thread);
    vector_state_restore(NULL);
    registers->pc = action->handler;
    registers->flags &= ~(uint64_t)FLAG_DIRECTION;
    registers->general[RSP] = address;
    registers->general[RAX] = 0;
    registers->general[RDI] = (uint64_t)arrival->info.si_signo;
    registers->general[RSI] = address + offsetof(struct signal_frame, info);
    registers->general[RDX] = address + offsetof(struct signal_frame, context);
    return true;
}

bool signal_frame_pop(struct thread *thread, uint64_t address)
{
    struct signal_frame frame;
    if (!guarded_copy(&frame, (const void *)address, offsetof(struct signal_frame, info)) ||
        !vector_state_restore(frame.context.machine.fpregs))
        return false;
    registers_from_context(&thread->machine.registers, &frame.context.machine);
    PROGRAM_COUNTER(thread) = (uint64_t)frame.context.machine.gregs[REG_RIP];
    thread->signals.program_mask = frame.context.mask;
    alternate_stack_set(thread, frame.context.stack);
    return true;
}

struct fault_details fetch_fault_details(const siginfo_t *info)
{
    enum {
        INVALID_OPCODE = 6,
        GENERAL_PROTECTION = 13,
        PAGE_FAULT = 14,
        FETCH_BY_USER = 0x14,
        PAGE_IS_PRESENT = 1,
    };
    if (info->si_signo == SIGILL)
        return (struct fault_details){.trap = INVALID_OPCODE};
    if (info->si_code == SI_KERNEL)
        return (struct fault_details){.trap = GENERAL_PROTECTION};
    uint64_t error = FETCH_BY_USER | (info->si_code == SEGV_ACCERR ? PAGE_IS_PRESENT : 0);
    return (struct fault_details){error, PAGE_FAULT, (uint64_t)info->si_addr};
}
