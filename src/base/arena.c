#include "base/arena.h"

#include <string.h>

#include "base/pages.h"

enum {
    ALIGNMENT = 16,
    FIRST_CHUNK_SIZE = 64 << 10,
    LARGEST_CHUNK_SIZE = 16 << 20
};

struct arena_chunk {
    struct arena_chunk *previous;
    size_t size;
};

static size_t next_chunk_size(const struct arena_chunk *last, size_t needed)
{
    size_t size = last ? 2 * last->size : FIRST_CHUNK_SIZE;
    if (size > LARGEST_CHUNK_SIZE)
        size = LARGEST_CHUNK_SIZE;
    return size < needed ? needed : size;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->chunk || size > arena->chunk->size - arena->used) {
        size_t chunk_size = next_chunk_size(arena->chunk, size + sizeof(struct arena_chunk));
        struct arena_chunk *chunk = pages_allocate(chunk_size);
        if (!chunk)
            return NULL;
        *chunk = (struct arena_chunk){arena->chunk, chunk_size};
        *arena = (struct arena){chunk, sizeof *chunk};
    }
    void *block = (char *)arena->chunk + arena->used;
    pages_prefault_growth(arena->chunk, arena->chunk->size, arena->used, arena->used + size);
    arena->used += size;
    return block;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate(arena, length + 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

void arena_rewind(struct arena *arena)
{
    struct arena_chunk *newest = arena->chunk;
    if (!newest)
        return;
    arena_deinit(&(struct arena){.chunk = newest->previous});
    newest->previous = NULL;
    memset(newest + 1, 0, arena->used - sizeof *newest);
    arena->used = sizeof *newest;
}

void arena_deinit(struct arena *arena)
{
    while (arena->chunk) {
        struct arena_chunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        pages_free(chunk, chunk->size);
    }
    arena->used = 0;
}
