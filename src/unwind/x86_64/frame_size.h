/* Finds how far the stack pointer is below the frame pointer at one instruction, by following every
 * path from the function's start. Where paths disagree or the size is computed, there is no answer.
 */
#pragma once

#include "unwind/x86_64/symbolic.h"

/* The distance is from `least` to `least + slack`. Realigning the stack adds slack. */
struct frame_size {
    bool has_frame; /* the frame pointer has been set */
    int32_t least, slack;
};

enum {
    MAX_SURVEYED_PLACES = 4096
};

/* Scratch space: the places that jumps lead to, in order of discovery. */
struct frame_survey {
    size_t count;
    struct surveyed_place {
        uintptr_t pc;
        struct frame_size size;
    } places[MAX_SURVEYED_PLACES];
};

bool find_frame_size(struct frame_survey *survey, struct symbolic_machine *machine,
                     struct target_memory *memory, struct code_range function, uintptr_t pc,
                     struct frame_size *size);
