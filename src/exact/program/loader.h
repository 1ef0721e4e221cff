/* Maps a program and its dynamic linker as the kernel would, so that every instruction from the
 * first runs under the engine. Gives up on a file that it cannot map. */
#pragma once

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

struct loaded_program {
    uint64_t first_instruction;
    uint64_t entry;
    uint64_t linker_base;
    uint64_t headers;
    uint64_t header_count;
};

/* Closes the descriptor. */
struct loaded_program load_program(int descriptor);

/* What the program finds at its stack pointer: its arguments, environment and auxiliary vector. */
struct start_block {
    const char *const *arguments;
    const char *const *environment;
    const Elf64_auxv_t *engine_vector;
    const char *name;
};

size_t start_block_words(const struct start_block *block);
void start_block_write(const struct start_block *block, const struct loaded_program *loaded,
                       uint64_t *words);
