/* Short sequences of machine code that tell what kind of place an address is. */
#include <sys/syscall.h>

#include "sampler/unwind/processor.h"
#include "sampler/unwind/x86_64/decode.h"

enum {
    DIRECT_CALL_LENGTH = 5,
    SHORTEST_CALL_LENGTH = 2,
    LONGEST_CALL_LENGTH = 7
};
enum {
    MOVE_IMM32_LENGTH = 7,
    LINKER_START_LENGTH = 128,
    MAX_WRAPPER_LENGTH = 16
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

static bool read_got_slot(struct target_memory *memory, const struct instruction *instruction,
                          uintptr_t *callee)
{
    return instruction->rm == UNWIND_RIP &&
           target_read_word(memory, instruction->next + instruction->displacement, callee);
}

static bool decode_ending_at(struct target_memory *memory, uintptr_t end, size_t length,
                             struct instruction *instruction)
{
    return decode_instruction(memory, end - length, instruction) && instruction->next == end;
}

enum call_kind call_before(struct target_memory *memory, uintptr_t return_address,
                           uintptr_t *callee)
{
    struct instruction call;
    if (decode_ending_at(memory, return_address, DIRECT_CALL_LENGTH, &call) &&
        call.opcode == OPCODE_CALL) {
        *callee = return_address + call.immediate;
        return CALL_DIRECT;
    }
    for (size_t length = SHORTEST_CALL_LENGTH; length <= LONGEST_CALL_LENGTH; length++)
        if (decode_ending_at(memory, return_address, length, &call) &&
            is_indirect(&call, INDIRECT_CALL))
            return read_got_slot(memory, &call, callee) ? CALL_DIRECT : CALL_INDIRECT;
    return CALL_NONE;
}

bool leads_to(struct target_memory *memory, uintptr_t callee, uintptr_t function)
{
    for (int length = 0; length < MAX_WRAPPER_LENGTH && callee != function; length++) {
        struct instruction instruction;
        if (!decode_instruction(memory, callee, &instruction) ||
            instruction.opcode == OPCODE_RETURN || instruction.opcode == OPCODE_CALL)
            return false;
        callee = instruction.next;
        if (instruction.opcode == OPCODE_JUMP || instruction.opcode == OPCODE_JUMP_SHORT)
            callee += instruction.immediate;
        else if (is_indirect(&instruction, INDIRECT_JUMP) &&
                 !read_got_slot(memory, &instruction, &callee))
            return false;
    }
    return callee == function;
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
