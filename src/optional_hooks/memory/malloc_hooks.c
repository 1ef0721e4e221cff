/* malloc and its kin. Fortran's ALLOCATE, automatic arrays and temporaries all come through them.
 */
#include <malloc.h>
#include <stdlib.h>

#include "optional_hooks/memory/heap.h"

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters bring their own.
#define ALLOCATOR_HOOK(name, parameters, arguments, size)                                          \
    INTERPOSE void *name parameters;                                                               \
    void *name parameters                                                                          \
    {                                                                                              \
        return NOTE_ALLOCATION(NEXT(name) arguments, size, CALLER);                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define REALLOC_HOOK(name)                                                                         \
    INTERPOSE void *name(void *block, size_t size);                                                \
    void *name(void *block, size_t size)                                                           \
    {                                                                                              \
        return heap_reallocate(NEXT(name), block, size, CALLER);                                   \
    }

#define FREE_HOOK(name)                                                                            \
    INTERPOSE void name(void *block);                                                              \
    void name(void *block)                                                                         \
    {                                                                                              \
        heap_note_release(block);                                                                  \
        NEXT(name)(block);                                                                         \
    }

ALLOCATOR_HOOK(malloc, (size_t size), (size), size)
ALLOCATOR_HOOK(calloc, (size_t count, size_t size), (count, size), (count * size))
ALLOCATOR_HOOK(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR_HOOK(memalign, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR_HOOK(valloc, (size_t size), (size), size)
ALLOCATOR_HOOK(pvalloc, (size_t size), (size), size)
REALLOC_HOOK(realloc)
FREE_HOOK(free)

/* A malloc in the program itself often passes the work on to these. */
ALLOCATOR_HOOK(__libc_malloc, (size_t size), (size), size)
ALLOCATOR_HOOK(__libc_calloc, (size_t count, size_t size), (count, size), (count * size))
ALLOCATOR_HOOK(__libc_memalign, (size_t alignment, size_t size), (alignment, size), size)
REALLOC_HOOK(__libc_realloc)
FREE_HOOK(__libc_free)

INTERPOSE int posix_memalign(void **block, size_t alignment, size_t size)
{
    int error;
    NOTE_ALLOCATION((error = NEXT(posix_memalign)(block, alignment, size)) ? NULL : *block, size,
                    CALLER);
    return error;
}
