/* Where each version of CPython keeps what sonde reads, in a 64-bit build with the GIL.
 * tests/python/ compares these offsets with the versions' own headers. */
#pragma once

#include <stdint.h>

/* The same in all versions. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_SIZE = 16, /* The length of a text or of bytes; the number of a code's instructions. */
    TYPE_NAME = 24,
    BYTES_DATA = 32,
    TEXT_STATE = 32,
    THREAD_NEXT = 8,
    THREAD_INTERPRETER = 16,
    CODE_HEADER_LIMIT = 256, /* No version has more before its instructions. */
    INSTRUCTION_SIZE = 2,
    OWNER_GENERATOR = 1,
    OWNER_LOOP = 3, /* And above. */
};

/* Bits of a text's state. */
enum {
    TEXT_WIDTH_SHIFT = 2,
    TEXT_WIDTH_MASK = 7,
    TEXT_IS_COMPACT = 1 << 5,
    TEXT_IS_ASCII = 1 << 6,
};

/* A *loop* is one native call of _PyEval_EvalFrameDefault. Up to 3.10 it runs one frame. From 3.11
 * it also runs the Python functions which that one calls. */
struct python_layout {
    unsigned minor; /* Of the version 3.x. */
    uint16_t runtime_finalizing, runtime_interpreters;
    uint16_t interpreter_next, interpreter_threads;
    uint16_t thread_id;
    uint16_t thread_top; /* The innermost loop's state where there is one, or else its frame. */
    uint16_t loop_frame, loop_previous; /* Only 3.11 and 3.12 have such a state. */
    uint16_t frame_previous, frame_code, frame_instruction;
    uint16_t frame_owner;    /* From 3.11. */
    uint16_t frame_is_entry; /* Only in 3.11. */
    uint16_t code_name, code_file, code_first_line, code_lines;
    uint16_t code_instructions, code_prologue; /* From 3.11. */
    uint16_t ascii_text_data, other_text_data;
};

/* NULL for an unknown version. */
const struct python_layout *python_layout_of(unsigned minor);
