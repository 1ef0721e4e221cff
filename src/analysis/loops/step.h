/* An instruction, reduced to what following values through a loop needs. Thread-safe. */
#pragma once

#include "symbols/instruction.h"

enum {
    REGISTER_COUNT = 64, /* Each architecture numbers its own, from 1. */
    NO_REGISTER = 0,
    STACK_REGISTER = 1,
    FLAGS_REGISTER = 2,
    RESULT_REGISTER = 3,       /* Of a call: a whole number or pointer. */
    FIRST_FLOAT_REGISTER = 32, /* Also a call's first argument and its result. */
    SOURCE_LIMIT = 4,
};

enum action {
    ACTION_OTHER,
    ACTION_COPY,
    ACTION_SELECT, /* One of the first two sources. */
    ACTION_CALL,
    ACTION_ADD, /* These four are on whole numbers. */
    ACTION_SUBTRACT,
    ACTION_MULTIPLY,
    ACTION_DIVIDE,
    ACTION_FLOAT_ADD,
    ACTION_FLOAT_SUBTRACT,
    ACTION_FLOAT_MULTIPLY,
    ACTION_FLOAT_MULTIPLY_ADD, /* The first source is what is added. */
    ACTION_FLOAT_MULTIPLY_SUBTRACT,
    ACTION_FLOAT_EXTREME,
    ACTION_FLOAT_DIVIDE,
    ACTION_FLOAT_ROOT,
};

enum term_kind {
    TERM_NONE,
    TERM_NUMBER, /* base + index * scale + offset */
    TERM_MEMORY, /* What is at that address. */
};

struct term {
    enum term_kind kind;
    uint8_t base, index, scale;
    uint8_t size; /* Of memory, in bytes. */
    int64_t offset;
};

struct step {
    enum action action;
    struct term target; /* A register is a number with only a base. */
    struct term sources[SOURCE_LIMIT];
    uint64_t spoiled; /* Other registers that it changes, as bits. */
    bool sets_flags;  /* From its result. */
    bool is_scalar;   /* Arithmetic on one floating-point number. */
    bool is_baseline; /* If it uses a float register: in the encoding that all processors have. */
};

struct step instruction_step(const struct instruction *instruction);
