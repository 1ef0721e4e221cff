/* malloc and its kin. Fortran's ALLOCATE, automatic arrays and temporaries all come through them.
 */
#include <malloc.h>
#include <stdlib.h>

#include "optional_hooks/memory/heap.h"

/* What an allocator calls in its turn is no allocation of the program's. */
#define NOTE_ALLOCATION(call, size)                                                                \
    ({                                                                                             \
        bool was_inside = heap_thread.is_inside;                                                   \
        heap_thread.is_inside = true;                                                              \
        void *result = call;                                                                       \
        if (!was_inside) {                                                                         \
            heap_note_allocation(result, size, take_caller(CALLER));                               \
            heap_thread.is_inside = false;                                                         \
        }                                                                                          \
        result;                                                                                    \
    })

static inline uintptr_t take_caller(uintptr_t direct_caller)
{
    uintptr_t caller = heap_thread.new_caller ?: direct_caller;
    heap_thread.new_caller = 0;
    return caller;
}

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters bring their own.
#define ALLOCATOR_HOOK(name, parameters, arguments, size)                                          \
    INTERPOSE void *name parameters;                                                               \
    void *name parameters                                                                          \
    {                                                                                              \
        return NOTE_ALLOCATION(NEXT(name) arguments, size);                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define REALLOC_HOOK(name)                                                                         \
    INTERPOSE void *name(void *block, size_t size);                                                \
    void *name(void *block, size_t size)                                                           \
    {                                                                                              \
        uintptr_t last_block = heap_thread.last_block;                                             \
        struct block old = heap_note_release(block);                                               \
        void *moved = NOTE_ALLOCATION(NEXT(name)(block, size), size);                              \
        if (!moved && size > 0)                                                                    \
            heap_undo_release(old, last_block);                                                    \
        return moved;                                                                              \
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
    NOTE_ALLOCATION((error = NEXT(posix_memalign)(block, alignment, size)) ? NULL : *block, size);
    return error;
}
