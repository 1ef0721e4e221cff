#include <sys/ucontext.h>

#include "unwind/processor.h"

static void take_saved(struct unwind_registers *registers, const greg_t *saved)
{
    static const uint8_t index_of[UNWIND_REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    for (unsigned number = 0; number < UNWIND_REGISTER_COUNT; number++)
        registers->value[number] = (uintptr_t)saved[index_of[number]];
    registers->known = (1U << UNWIND_REGISTER_COUNT) - 1;
    registers->is_caller = false;
}

void unwind_registers_from_context(struct unwind_registers *registers, const void *context)
{
    take_saved(registers, ((const ucontext_t *)context)->uc_mcontext.gregs);
}

void unwind_registers_from_sp_and_pc(struct unwind_registers *registers, uintptr_t sp, uintptr_t pc)
{
    *registers = (struct unwind_registers){.value = {[UNWIND_SP] = sp, [UNWIND_PC] = pc},
                                           .known = 1U << UNWIND_SP | 1U << UNWIND_PC};
}

void unwind_registers_from_call(struct unwind_registers *registers, const struct unwind_call *call)
{
    unwind_registers_from_sp_and_pc(registers, call->sp, call->return_address);
    registers->value[UNWIND_FP] = call->fp;
    registers->known |= 1U << UNWIND_FP;
    registers->is_caller = true;
}

/* The kernel's frame is the handler's return address and then a ucontext_t. */
bool restore_interrupted(struct target_memory *memory, struct unwind_registers *registers)
{
    greg_t saved[REG_RIP + 1];
    uintptr_t address = registers->value[UNWIND_SP] + offsetof(ucontext_t, uc_mcontext.gregs);
    if (!target_read_stack(memory, address, saved, sizeof saved))
        return false;
    take_saved(registers, saved);
    return true;
}
