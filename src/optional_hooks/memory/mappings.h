/* The live anonymous mappings. Unlike other blocks, they can be freed in part.
 * Needs the heap's lock. */
#pragma once

#include <stdbool.h>

#include "optional_hooks/memory/block.h"

/* In a forked child. */
void mappings_forget(void);

/* Its range must be free. Does nothing when memory has run out. */
void mappings_add(struct block block);

/* Returns one of the pieces that were removed; its address is 0 if there was none. */
struct block mappings_remove(uintptr_t start, uintptr_t end);

void mappings_check_touched(void);
