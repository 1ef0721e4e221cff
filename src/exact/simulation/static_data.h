/* Divides each module into pieces that own its addresses: one for each variable of some size, and
 * one for all the rest. The reader names them. */
#pragma once

#include "exact/program/modules.h"

struct static_piece {
    struct place start;
    uint64_t size;
};

void claim_static_data(const struct module *module, const struct elf_file *file);

/* Claims one thread's copies of the thread-local variables. */
void claim_thread_locals(uint64_t thread_pointer);

const struct static_piece *static_piece_of(uint32_t owner);
