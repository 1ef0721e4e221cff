/* Follows a malloc that is linked into the executable. Its callers do not go through the dynamic
 * linker, so the start of each of its functions is replaced by a jump. */
#pragma once

#include <stdbool.h>

/* While there is one thread. Returns false, with nothing changed, if that cannot be done safely. */
bool own_allocator_divert(void);
