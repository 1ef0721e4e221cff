/* Turns a code object and a place in it into the address of a frame in the module [Python].
 * Nothing is kept from one walk to the next, as a code object's memory is soon used for another. */
#pragma once

#include "python/functions.h"
#include "python/reader.h"

enum {
    LINE_TABLE_LIMIT = 1 << 20, /* Code beyond it has no lines. */
    REMEMBERED_PLACES = 32,
};

/* Scratch space, touched only as needed. */
struct code_scratch {
    struct remembered_place {
        uintptr_t code, instruction;
        uint64_t address;
    } places[REMEMBERED_PLACES];
    uintptr_t file_object; /* Whose text is in `file`. */
    size_t file_size;
    uintptr_t characters[TEXT_LIMIT * sizeof(uint32_t) / sizeof(uintptr_t)];
    uint8_t name[TEXT_LIMIT * sizeof(uint32_t)];
    uint8_t file[TEXT_LIMIT * sizeof(uint32_t)];
    uint8_t line_table[LINE_TABLE_LIMIT];
};

/* Before each walk. */
void code_scratch_clear(struct code_scratch *scratch);

/* Gives 0 for a frame that has not begun to run, which Python's tracebacks leave out too.
 * Fails the reader if the frame's fields make no sense. */
uint64_t python_frame_address(struct python_reader *reader, struct code_scratch *scratch,
                              struct python_functions *functions, uintptr_t frame);
