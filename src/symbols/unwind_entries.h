/* The stretches of code that .eh_frame describes. Stripping leaves them, and compilers write one
 * per function, so they bound the functions that have no symbol. */
#pragma once

#include "symbols/binary.h"
#include "symbols/by_address.h"

/* Sorted. The caller frees them. */
struct address_range *read_unwind_entries(Elf *elf, size_t *count);
