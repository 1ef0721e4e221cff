#include "python/layout.h"

#include <stddef.h>

// clang-format off
static const struct python_layout layouts[] = {
    {.minor = 9, .runtime_finalizing = 16, .runtime_interpreters = 32, .interpreter_next = 0,
     .interpreter_threads = 8, .thread_id = 176, .thread_top = 24, .frame_previous = 24,
     .frame_code = 32, .frame_instruction = 104, .code_name = 112, .code_file = 104,
     .code_first_line = 40, .code_lines = 120, .ascii_text_data = 48, .other_text_data = 72},
    {.minor = 10, .runtime_finalizing = 16, .runtime_interpreters = 32, .interpreter_next = 0,
     .interpreter_threads = 8, .thread_id = 176, .thread_top = 24, .frame_previous = 24,
     .frame_code = 32, .frame_instruction = 96, .code_name = 112, .code_file = 104,
     .code_first_line = 40, .code_lines = 120, .ascii_text_data = 48, .other_text_data = 72},
    {.minor = 11, .runtime_finalizing = 24, .runtime_interpreters = 40, .interpreter_next = 0,
     .interpreter_threads = 16, .thread_id = 152, .thread_top = 56, .loop_frame = 8,
     .loop_previous = 16, .frame_previous = 48, .frame_code = 32, .frame_instruction = 56,
     .frame_owner = 69, .frame_is_entry = 68, .code_name = 128, .code_file = 112,
     .code_first_line = 72, .code_lines = 136, .code_instructions = 184, .code_prologue = 168,
     .ascii_text_data = 48, .other_text_data = 72},
    {.minor = 12, .runtime_finalizing = 24, .runtime_interpreters = 40, .interpreter_next = 0,
     .interpreter_threads = 72, .thread_id = 136, .thread_top = 56, .loop_frame = 0,
     .loop_previous = 8, .frame_previous = 8, .frame_code = 0, .frame_instruction = 56,
     .frame_owner = 70, .code_name = 128, .code_file = 112, .code_first_line = 68,
     .code_lines = 136, .code_instructions = 192, .code_prologue = 176, .ascii_text_data = 40,
     .other_text_data = 56},
    {.minor = 13, .runtime_finalizing = 608, .runtime_interpreters = 632, .interpreter_next = 7264,
     .interpreter_threads = 7344, .thread_id = 152, .thread_top = 72, .frame_previous = 8,
     .frame_code = 0, .frame_instruction = 56, .frame_owner = 70, .code_name = 128,
     .code_file = 112, .code_first_line = 68, .code_lines = 136, .code_instructions = 200,
     .code_prologue = 184, .ascii_text_data = 40, .other_text_data = 56},
    {.minor = 14, .runtime_finalizing = 784, .runtime_interpreters = 808, .interpreter_next = 7272,
     .interpreter_threads = 7344, .thread_id = 152, .thread_top = 72, .frame_previous = 8,
     .frame_code = 0, .frame_instruction = 56, .frame_owner = 74, .code_name = 128,
     .code_file = 112, .code_first_line = 68, .code_lines = 136, .code_instructions = 208,
     .code_prologue = 192, .ascii_text_data = 40, .other_text_data = 56},
};
// clang-format on

const struct python_layout *python_layout_of(unsigned minor)
{
    for (size_t index = 0; index < sizeof layouts / sizeof *layouts; index++) {
        if (layouts[index].minor == minor)
            return &layouts[index];
    }
    return NULL;
}
