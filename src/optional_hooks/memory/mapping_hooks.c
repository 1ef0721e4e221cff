/* Memory that a program takes straight from the kernel. A mapping counts if it is anonymous and
 * can be written: the others are files, or only reserve addresses. */
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arch/architecture.h"
#include "optional_hooks/memory/heap.h"

static size_t whole_pages(size_t size)
{
    return (size + PAGE_BYTES - 1) & -PAGE_BYTES;
}

/* A call with an address inside a page fails, and unmaps nothing. */
static struct block note_unmapping(void *start, size_t size)
{
    uintptr_t address = (uintptr_t)start;
    return heap_note_unmapping(address, address % PAGE_BYTES ? 0 : whole_pages(size));
}

INTERPOSE void *mmap(void *wish, size_t size, int protection, int flags, int file, off_t offset)
{
    void *start = NEXT(mmap)(wish, size, protection, flags, file, offset);
    if (start == MAP_FAILED)
        return start;
    if ((flags & MAP_ANONYMOUS) && (protection & PROT_WRITE))
        heap_note_mapping((uintptr_t)start, whole_pages(size), CALLER);
    else if (flags & MAP_FIXED)
        note_unmapping(start, size);
    return start;
}

INTERPOSE __typeof__(mmap) mmap64 __attribute__((alias("mmap")));

INTERPOSE int munmap(void *start, size_t size)
{
    note_unmapping(start, size);
    return NEXT(munmap)(start, size);
}

INTERPOSE void *mremap(void *start, size_t old_size, size_t size, int flags, ...)
{
    va_list more;
    va_start(more, flags);
    void *wish = va_arg(more, void *);
    va_end(more);
    struct block old = note_unmapping(start, old_size);
    void *moved = NEXT(mremap)(start, old_size, size, flags, wish);
    if (old.address && moved == MAP_FAILED)
        heap_restore_mapping(old);
    else if (old.address)
        heap_note_mapping((uintptr_t)moved, whole_pages(size), CALLER);
    return moved;
}

INTERPOSE void *sbrk(intptr_t change)
{
    char *old_end = NEXT(sbrk)(change);
    if (old_end != (char *)-1 && change > 0)
        heap_note_mapping((uintptr_t)old_end, (size_t)change, CALLER);
    else if (old_end != (char *)-1)
        heap_note_unmapping((uintptr_t)(old_end + change), (size_t)-change);
    return old_end;
}
