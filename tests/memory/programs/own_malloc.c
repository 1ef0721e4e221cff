/* An allocator whose functions call each other, and which maps its own memory. */
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ARENA = 64 << 20,
    HEADER = 16
};

__attribute__((noinline)) void *malloc(size_t size)
{
    static char *next, *end;
    if (!next) {
        next = mmap(NULL, ARENA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        end = next + ARENA;
    }
    if (size > (size_t)(end - next) - 2 * HEADER)
        return NULL;
    char *block = next + HEADER;
    memcpy(next, &size, sizeof size);
    next = block + (size + HEADER - 1) / HEADER * HEADER;
    return block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    char *block = malloc(size + alignment);
    return block + -(size_t)block % alignment;
}

void *realloc(void *old, size_t size)
{
    size_t old_size = old ? ((size_t *)old)[-2] : 0;
    void *block = malloc(size);
    return block && old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

void free(void *block)
{
    (void)block;
}
