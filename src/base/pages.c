#include "base/pages.h"

#include <sys/mman.h>

#include "base/syscall.h"

static void *map(size_t size, int flags)
{
    long result = raw_syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return syscall_failed(result) ? NULL : (void *)result;
}

void *pages_allocate(size_t size)
{
    return map(size, MAP_NORESERVE);
}

void *pages_allocate_present(size_t size)
{
    return map(size, MAP_NORESERVE | MAP_POPULATE);
}

void pages_prefault(void *pages, size_t size, size_t offset)
{
    enum {
        POPULATE_WRITE = 23 /* Linux before 5.14 refuses it, and the pages fault one by one. */
    };
    if (offset + PREFAULT_BYTES <= size)
        raw_syscall(SYS_madvise, (char *)pages + offset, PREFAULT_BYTES, POPULATE_WRITE);
}

void *pages_resize(void *pages, size_t old_size, size_t new_size)
{
    if (!pages)
        return pages_allocate(new_size);
    long result = raw_syscall(SYS_mremap, pages, old_size, new_size, MREMAP_MAYMOVE);
    return syscall_failed(result) ? NULL : (void *)result;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        raw_syscall(SYS_munmap, pages, size);
}
