/* Changes the loaded program's code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sampler/linking/arch/jumps.h"

/* Writable pages that a jump from `code` reaches, or NULL. */
uint8_t *map_within_reach(uintptr_t code, size_t size);

/* The first makes pages writable, and the second makes them code again. */
bool code_unprotect(const void *start, size_t size);
bool code_protect(const void *start, size_t size);

/* Replaces as many bytes as a jump has. Other threads may be running them. */
bool code_overwrite(uint8_t *place, const uint8_t *bytes);
