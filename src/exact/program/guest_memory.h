/* Reads what the program passes to a system call, which may point anywhere. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* Returns 0, -EFAULT or -ENAMETOOLONG. */
long guest_text(char *text, size_t size, uint64_t address);

/* A copy of a list like argv, whose texts can all be read; NULL if some cannot. */
const char **guest_texts(struct arena *arena, uint64_t address);
