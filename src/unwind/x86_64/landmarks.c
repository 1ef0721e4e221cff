/* Short sequences of machine code that tell what kind of place an address is. */
#include <sys/syscall.h>

#include "unwind/processor.h"
#include "unwind/x86_64/decode.h"

enum {
    DIRECT_CALL_LENGTH = 5,
    SHORTEST_CALL_LENGTH = 2,
    LONGEST_CALL_LENGTH = 7
};
enum {
    MOVE_IMM32_LENGTH = 7,
    LINKER_START_LENGTH = 128
};

/* Decodes the first instruction that does something. */
static bool decode_entry(struct target_memory *memory, uintptr_t address,
                         struct instruction *instruction)
{
    return decode_instruction(memory, address, instruction) &&
           (instruction->opcode != OPCODE_END_BRANCH ||
            decode_instruction(memory, instruction->next, instruction));
}

static bool is_move(const struct instruction *instruction, unsigned from, unsigned to)
{
    return instruction->opcode == OPCODE_MOVE_TO_RM && instruction->wide &&
           !instruction->in_memory && instruction->reg == from && instruction->rm == to;
}

static bool decode_ending_at(struct target_memory *memory, uintptr_t end, size_t length,
                             struct instruction *instruction)
{
    return decode_instruction(memory, end - length, instruction) && instruction->next == end;
}

bool follows_call(struct target_memory *memory, uintptr_t return_address)
{
    struct instruction call;
    if (decode_ending_at(memory, return_address, DIRECT_CALL_LENGTH, &call) &&
        call.opcode == OPCODE_CALL)
        return true;
    for (size_t length = SHORTEST_CALL_LENGTH; length <= LONGEST_CALL_LENGTH; length++)
        if (decode_ending_at(memory, return_address, length, &call) &&
            is_indirect(&call, INDIRECT_CALL))
            return true;
    return false;
}

/* mov $SYS_rt_sigreturn, %rax; syscall */
bool is_signal_return(struct target_memory *memory, uintptr_t pc)
{
    struct instruction move, call;
    if (decode_instruction(memory, pc, &call) && call.opcode == OPCODE_SYSCALL)
        pc -= MOVE_IMM32_LENGTH;
    return decode_instruction(memory, pc, &move) && move.opcode == OPCODE_MOVE_IMM32 &&
           !move.in_memory && move.rm == UNWIND_RAX && move.immediate == SYS_rt_sigreturn &&
           decode_instruction(memory, move.next, &call) && call.opcode == OPCODE_SYSCALL;
}

/* glibc's __start_context begins with mov %rbx, %rsp. */
bool is_coroutine_return(struct target_memory *memory, uintptr_t return_address)
{
    struct instruction first;
    return decode_entry(memory, return_address, &first) && is_move(&first, UNWIND_RBX, UNWIND_RSP);
}

/* Ordinary libraries may have an entry point too, but not one with mov %rsp, %rdi. */
bool is_linker_start(struct target_memory *memory, uintptr_t entry, uintptr_t pc)
{
    struct instruction first;
    return pc - entry < LINKER_START_LENGTH && decode_entry(memory, entry, &first) &&
           is_move(&first, UNWIND_RSP, UNWIND_RDI);
}

/* As in exit(main(...)). */
static bool passes_result_on(struct target_memory *memory, uintptr_t return_address)
{
    struct instruction next;
    return decode_instruction(memory, return_address, &next) && next.opcode == OPCODE_MOVE_TO_RM &&
           !next.in_memory && next.reg == UNWIND_RAX && next.rm == UNWIND_RDI;
}

bool is_thread_starter(struct target_memory *memory, uintptr_t start, uintptr_t end,
                       uintptr_t return_address)
{
    bool calls_pointer = false, returns = false, follows_pop = false;
    bool names_exit = false, enters_kernel = false;
    for (struct instruction at = {.next = start}; at.next < end;) {
        if (!decode_instruction(memory, at.next, &at))
            return false;
        /* A tail call has no ret, but it too pops what the function has saved. */
        returns |= at.opcode == OPCODE_RETURN ||
                   (follows_pop && (is_direct_jump(&at) || is_indirect(&at, INDIRECT_JUMP)));
        follows_pop = (unsigned)at.opcode - OPCODE_POP < 8 || at.opcode == OPCODE_LEAVE;
        names_exit |= (unsigned)at.opcode - OPCODE_LOAD_IMM < 8 && at.immediate == SYS_exit;
        enters_kernel |= at.opcode == OPCODE_SYSCALL;
        /* With -fno-plt, any call of a library is indirect. */
        if (at.next == return_address)
            calls_pointer = is_indirect(&at, INDIRECT_CALL) && at.rm != UNWIND_RIP;
    }
    return calls_pointer && ((names_exit && enters_kernel) ||
                             (!returns && passes_result_on(memory, return_address)));
}
