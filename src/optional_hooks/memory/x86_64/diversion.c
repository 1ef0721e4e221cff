#include "optional_hooks/memory/x86_64/diversion.h"

#include <string.h>

#include "base/arch/architecture.h"
#include "sampler/linking/x86_64/jumps.h"
#include "unwind/x86_64/decode.h"

enum {
    NO_OPERATION = 0x90,
    LONG_NO_OPERATION = OPCODE_ESCAPED + 0x1f,
    ESCAPE = 0x0f,
    PUSH_FROM_RIP_SIZE = 6,
};

/* In diversion_code.S. */
extern const uint8_t diversion_model[], diversion_model_addresses[], diversion_model_end[];
void diversion_entry(void);

static bool read_own(void *unused, uintptr_t address, void *bytes, size_t size)
{
    (void)unused;
    memcpy(bytes, (const void *)address, size);
    return true;
}

static bool decode(uintptr_t address, struct instruction *instruction)
{
    static const struct unwind_target target = {.read = read_own};
    static struct target_memory memory;
    target_memory_open(&memory, &target);
    return decode_instruction(&memory, address, instruction);
}

static uintptr_t target_of(const struct instruction *instruction)
{
    return instruction->next + (uintptr_t)instruction->immediate;
}

static uint8_t *put(uint8_t *out, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(out, bytes, size) + size;
}

static uint8_t *put_jump(uint8_t *out, uintptr_t target)
{
    make_jump(out, out, (const uint8_t *)target);
    return out + ARCHITECTURE_JUMP_SIZE;
}

/* Its long form ends like a jump. */
static uint8_t *put_branch(uint8_t *out, const struct instruction *branch)
{
    uint8_t *end = put_jump(out + 1, target_of(branch));
    put(out, (uint8_t[]){ESCAPE, (uint8_t)(OPCODE_BRANCH + branch->opcode % 16)}, 2);
    return end;
}

/* It returns to the function itself, where a walk of the stack finds its way. */
static uint8_t *put_call(uint8_t *out, const struct instruction *call)
{
    const uint8_t push[PUSH_FROM_RIP_SIZE] = {OPCODE_INDIRECT, INDIRECT_PUSH << 3 | 5,
                                              ARCHITECTURE_JUMP_SIZE};
    return put(put_jump(put(out, push, sizeof push), target_of(call)), &call->next,
               sizeof call->next);
}

/* The displacement is followed only by an immediate, of up to four bytes. */
static uint8_t *put_relative(uint8_t *out, uintptr_t address, const struct instruction *instruction)
{
    uint8_t *end = put(out, (const void *)address, instruction->next - address), *field = end - 4;
    int32_t old = (int32_t)instruction->displacement;
    while (__builtin_memcmp(field, &old, sizeof old) != 0)
        field--;
    int64_t moved = old + (int64_t)(address - (uintptr_t)out);
    put(field, &(int32_t){(int32_t)moved}, sizeof old);
    return moved == (int32_t)moved ? end : NULL;
}

/* Returns the copy's end, or NULL. */
static uint8_t *put_moved(uint8_t *out, uintptr_t address, const struct instruction *instruction)
{
    if (is_indirect(instruction, INDIRECT_CALL) || (unsigned)instruction->opcode - OPCODE_LOOP < 4)
        return NULL;
    if (is_branch(instruction))
        return put_branch(out, instruction);
    if (is_direct_jump(instruction))
        return put_jump(out, target_of(instruction));
    if (instruction->opcode == OPCODE_CALL)
        return put_call(out, instruction);
    if (instruction->in_memory && instruction->rm == UNWIND_RIP)
        return put_relative(out, address, instruction);
    return put(out, (const void *)address, instruction->next - address);
}

static bool is_padding(const struct instruction *instruction)
{
    return instruction->opcode == NO_OPERATION || instruction->opcode == LONG_NO_OPERATION ||
           instruction->opcode == OPCODE_BREAKPOINT;
}

static bool may_jump_back(struct code_range function, uintptr_t moved_end)
{
    struct instruction each;
    for (uintptr_t address = function.start; address < function.end; address = each.next) {
        if (!decode(address, &each) ||
            ((is_branch(&each) || is_direct_jump(&each)) && target_of(&each) >= function.start &&
             target_of(&each) < moved_end))
            return true;
    }
    return false;
}

bool diversion_make(uint8_t *diversion, struct code_range function, diversion_handler *handler)
{
    uint8_t *out = put(diversion, diversion_model, (size_t)(diversion_model_end - diversion_model));
    const uintptr_t addresses[] = {(uintptr_t)handler, (uintptr_t)out, (uintptr_t)diversion_entry};
    put(diversion + (diversion_model_addresses - diversion_model), addresses, sizeof addresses);
    uintptr_t address = function.start;
    for (struct instruction each; address < function.start + ARCHITECTURE_JUMP_SIZE;
         address = each.next) {
        if (!decode(address, &each) || (address >= function.end && !is_padding(&each)) ||
            !(out = put_moved(out, address, &each)))
            return false;
    }
    put_jump(out, address);
    return !may_jump_back(function, address);
}
