/* The stretches of code that .eh_frame describes. Stripping leaves them, and compilers write one
 * per function, so they bound the functions that have no symbol. */
#pragma once

#include "symbols/binary.h"
#include "symbols/by_address.h"

struct unwind_entry {
    uint64_t start, end; /* Of the code. */
    uint64_t address;    /* Of the entry itself. */
};

/* Sorted. The caller frees them. */
struct unwind_entry *read_unwind_entries(Elf *elf, size_t *count);
