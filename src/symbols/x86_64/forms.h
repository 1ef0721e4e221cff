/* What reading on needs to know of an instruction, all of which follows from its head: the bytes
 * before its displacement and constant. A program has only some thousands of heads, so Zydis, which
 * is ten times slower than a look-up, is asked about each once. Thread-safe. */
#pragma once

#include "symbols/instruction.h"

struct form {
    uint64_t head : 48; /* 0 if it is too long, or does not decide the rest. */
    uint64_t size : 4;  /* 0 for bytes that are no instruction. */
    uint64_t flow : 3;
    uint64_t head_size : 4;
    uint64_t constant_order : 3; /* The constant is last, and has (1 << this) / 2 bytes. */
    uint64_t is_signed : 1;
    uint64_t is_relative : 1; /* The constant of a jump or call, or else the displacement. */
};

struct form form_of(struct byte_span code);

enum {
    FORM_SLOT_BITS = 14,
    FORM_SLOT_COUNT = 1 << FORM_SLOT_BITS,
};

/* A head's place in a table of what is known about heads. */
static inline size_t form_slot(uint64_t head)
{
    return head * 0x9e3779b97f4a7c15 >> (64 - FORM_SLOT_BITS);
}
