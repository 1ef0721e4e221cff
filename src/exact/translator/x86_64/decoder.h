/* Says of an instruction only what the translator needs, which is far less than Zydis knows.
 * Needs the translator lock, and library_calls_end afterwards. */
#pragma once

#include <Zydis/Zydis.h>

#include "exact/translator/x86_64/emitter.h"

enum {
    LONGEST_INSTRUCTION = 15
};

enum instruction_kind {
    INSTRUCTION_PLAIN,
    INSTRUCTION_REPEATED,             /* rep movs, stos or lods with a 64-bit count. */
    INSTRUCTION_REPEATED_IRREGULARLY, /* Any other repeated string instruction. */
    INSTRUCTION_BRANCH,
    INSTRUCTION_COUNTED_BRANCH, /* jrcxz and the loop instructions. */
    /* The rest end a block. */
    INSTRUCTION_DEAD_END, /* Always faults. */
    INSTRUCTION_JUMP,
    INSTRUCTION_CALL,
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_SYSTEM_CALL,
    INSTRUCTION_TRANSACTION,
    /* These cannot be run. */
    INSTRUCTION_UNSUPPORTED,
    INSTRUCTION_UNDEFINED,
    INSTRUCTION_CUT_SHORT,
    INSTRUCTION_STOP, /* Until its phase has begun; see stops.h. */
};

struct instruction {
    uint64_t address;
    /* Of a direct transfer, or of a RIP-relative operand; for a return, the bytes that it pops. */
    uint64_t target;
    struct operand source; /* Of an indirect transfer. */
    int32_t stack_change;  /* What it adds to rsp. */
    uint16_t flags_read;
    uint16_t flags_overwritten;
    uint8_t kind;
    uint8_t length;
    uint8_t condition;
    uint8_t flops;
    uint8_t flops_per_lane;
    uint8_t mask_register;  /* Of AVX-512 arithmetic; else 0. */
    bool is_vector;         /* If it has any. */
    uint8_t relative_modrm; /* Where the ModRM byte of a RIP-relative operand is; else 0. */
    bool extends_index;     /* The encoding's X and B bits. */
    bool extends_base;
    bool disturbs_stack; /* Changes rsp in some other way, or stores other than by a push. */
    bool switches_stack; /* Loads rsp with something that is not a frame pointer. */
};

static inline const uint8_t *instruction_bytes(const struct instruction *instruction)
{
    return (const uint8_t *)instruction->address;
}

static inline uint64_t instruction_end(const struct instruction *instruction)
{
    return instruction->address + instruction->length;
}

struct field {
    uint8_t offset;
    uint8_t size; /* 0 if there is none. */
};

/* What all instructions have in common that differ only in their displacement and immediate. */
struct form {
    struct instruction instruction;
    struct field displacement;
    struct field immediate;
    uint8_t head_size;   /* The first bytes, which decide all of this. */
    int8_t stack_factor; /* The immediate, times this, is added to rsp. */
    bool is_relative;    /* The immediate is a distance. */
    bool has_short_address;
};

/* Reads no further than `limit`. */
void decode_form(uint64_t address, uint64_t limit, struct form *form);

struct full_instruction {
    ZydisDecodedInstruction details;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Several times slower. */
void decode_fully(const struct instruction *instruction, struct full_instruction *full);

/* One bit for each general register that it reads or writes, in any way. */
unsigned registers_used(const struct full_instruction *full);

/* NO_REGISTER unless `reg` is part of a general register. */
enum gpr enclosing_gpr(ZydisRegister reg);

/* Whether it may write to memory other than the top of the stack. */
bool may_change_code(const struct instruction *instruction);
