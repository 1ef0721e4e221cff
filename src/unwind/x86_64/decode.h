/* Decodes an instruction's length and operands, and no more: the profiled program must not have a
 * disassembler library loaded into it. Registers have DWARF's numbers. */
#pragma once

#include "unwind/memory.h"

/* Of the one-byte map. Those of the map after 0x0f have OPCODE_ESCAPED added. */
enum opcode {
    OPCODE_ADD_TO_RM = 0x01,
    OPCODE_ADD_TO_REG = 0x03,
    OPCODE_AND_TO_RM = 0x21,
    OPCODE_AND_TO_REG = 0x23,
    OPCODE_SUB_TO_RM = 0x29,
    OPCODE_SUB_TO_REG = 0x2b,
    OPCODE_PUSH = 0x50, /* 8 of them */
    OPCODE_POP = 0x58,  /* 8 */
    OPCODE_PUSH_IMM32 = 0x68,
    OPCODE_PUSH_IMM8 = 0x6a,
    OPCODE_BRANCH_SHORT = 0x70, /* 16 */
    OPCODE_ARITHMETIC_IMM32 = 0x81,
    OPCODE_ARITHMETIC_IMM8 = 0x83,
    OPCODE_EXCHANGE = 0x87,
    OPCODE_MOVE_TO_RM = 0x89,
    OPCODE_MOVE_TO_REG = 0x8b,
    OPCODE_LEA = 0x8d,
    OPCODE_POP_RM = 0x8f,
    OPCODE_PUSH_FLAGS = 0x9c,
    OPCODE_POP_FLAGS = 0x9d,
    OPCODE_LOAD_IMM = 0xb8, /* 8 */
    OPCODE_RETURN = 0xc3,
    OPCODE_MOVE_IMM32 = 0xc7,
    OPCODE_ENTER = 0xc8,
    OPCODE_LEAVE = 0xc9,
    OPCODE_BREAKPOINT = 0xcc,
    OPCODE_LOOP = 0xe0, /* 4 */
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_JUMP_SHORT = 0xeb,
    OPCODE_HALT = 0xf4,
    OPCODE_INDIRECT = 0xff,
    OPCODE_ESCAPED = 0x100,
    OPCODE_SYSCALL = OPCODE_ESCAPED + 0x05,
    OPCODE_UNDEFINED = OPCODE_ESCAPED + 0x0b,
    OPCODE_END_BRANCH = OPCODE_ESCAPED + 0x1e,
    OPCODE_BRANCH = OPCODE_ESCAPED + 0x80, /* 16 */
    OPCODE_OTHER = 0x200,                  /* of a vector encoding or a three-byte map */
};

/* Some opcodes go on in the ModRM byte. */
enum {
    ARITHMETIC_ADD = 0,
    ARITHMETIC_AND = 4,
    ARITHMETIC_SUB = 5,
    ARITHMETIC_COMPARE = 7
};
enum {
    INDIRECT_CALL = 2,
    INDIRECT_JUMP = 4,
    INDIRECT_PUSH = 6
};

enum {
    NO_REGISTER = UINT8_MAX
};

struct instruction {
    uintptr_t next; /* the address after it */
    uint16_t opcode;
    uint8_t extension;
    bool wide;      /* works on 64 bits */
    bool in_memory; /* the rm operand is at rm + displacement */
    uint8_t reg;    /* also that of a push or pop */
    uint8_t rm;     /* NO_REGISTER for an indexed or absolute address; UNWIND_RIP may occur */
    int64_t displacement, immediate;
};

bool decode_instruction(struct target_memory *memory, uintptr_t address,
                        struct instruction *instruction);

static inline bool is_indirect(const struct instruction *instruction, unsigned extension)
{
    return instruction->opcode == OPCODE_INDIRECT && instruction->extension == extension;
}

static inline bool is_direct_jump(const struct instruction *instruction)
{
    return instruction->opcode == OPCODE_JUMP || instruction->opcode == OPCODE_JUMP_SHORT;
}

static inline bool is_branch(const struct instruction *instruction)
{
    unsigned opcode = instruction->opcode;
    return opcode - OPCODE_BRANCH < 16 || opcode - OPCODE_BRANCH_SHORT < 16 ||
           opcode - OPCODE_LOOP < 4;
}

static inline bool is_trap(const struct instruction *instruction)
{
    return instruction->opcode == OPCODE_BREAKPOINT || instruction->opcode == OPCODE_HALT ||
           instruction->opcode == OPCODE_UNDEFINED;
}
