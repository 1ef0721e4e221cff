/* A bump allocator whose blocks never move and are freed together.
 * A zeroed struct is an empty arena. Safe in a signal handler; not shared between threads. */
#pragma once

#include <stddef.h>

struct arena {
    struct arena_chunk *chunk;
    size_t used;
};

/* Zeroed and aligned to 16 bytes. Returns NULL when memory runs out. */
void *arena_allocate(struct arena *arena, size_t size);

/* A terminated copy of `length` bytes. Returns NULL when memory runs out. */
char *arena_copy_text(struct arena *arena, const char *text, size_t length);

/* Frees all blocks, but keeps pages for the next ones. */
void arena_rewind(struct arena *arena);

void arena_deinit(struct arena *arena);
