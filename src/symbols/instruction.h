/* Decodes machine code, as far as following its flow and showing it need. Thread-safe. */
#pragma once

#include "base/bytes.h"

enum flow {
    FLOW_NEXT,
    FLOW_JUMP,
    FLOW_BRANCH, /* Goes to its target or on to the next. */
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_TRAP, /* Never goes on; also a byte that is no instruction. */
};

struct instruction {
    uint64_t address;
    uint64_t target;    /* Of a direct jump, branch or call; else 0. */
    uint64_t data;      /* The address of a memory operand that is relative to the code; else 0. */
    uint64_t immediate; /* Its constant operand, if it has just one; else 0. */
    const uint8_t *bytes;
    uint8_t size;
    enum flow flow;
};

/* Code that is being read, and the address of its next byte. */
struct code_reader {
    struct byte_span code;
    uint64_t address;
};

/* Returns false when no code is left. */
bool instruction_read(struct code_reader *reader, struct instruction *instruction);

enum {
    INSTRUCTION_TEXT_SIZE = 128
};

/* In Intel's syntax: "vmulsd xmm0, xmm1, [rax+0x8]". */
void instruction_format(const struct instruction *instruction, char text[INSTRUCTION_TEXT_SIZE]);
