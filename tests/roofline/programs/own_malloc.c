/* A library that wraps malloc, as OpenFOAM's does. */
#include <stddef.h>

void *__libc_malloc(size_t size);

size_t allocations;

void *malloc(size_t size)
{
    void *block = __libc_malloc(size);
    allocations += block != NULL;
    return block;
}
