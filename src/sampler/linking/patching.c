#include "sampler/linking/patching.h"

#include <sys/mman.h>

#include "base/arch/architecture.h"
#include "base/syscall.h"

/* The headers of glibc 2.28 have it, but a kernel before 4.17 takes the address as a hint. */
#ifndef MAP_FIXED_NOREPLACE
#define MAP_FIXED_NOREPLACE 0x100000
#endif

/* Below the code, where no heap will grow. */
uint8_t *map_within_reach(uintptr_t code, size_t size)
{
    const uintptr_t step = 1 << 20;
    for (uintptr_t distance = step; distance < JUMP_REACH && distance < code; distance += step) {
        uintptr_t wanted = (code - distance) & -PAGE_BYTES;
        long mapped = raw_syscall(SYS_mmap, wanted, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        if ((uintptr_t)mapped == wanted)
            return (uint8_t *)wanted;
        if (mapped > 0)
            raw_syscall(SYS_munmap, mapped, size);
    }
    return NULL;
}

static bool set_protection(const void *start, size_t size, int protection)
{
    uintptr_t page = (uintptr_t)start & -PAGE_BYTES;
    return raw_syscall(SYS_mprotect, page, (uintptr_t)start + size - page, protection) == 0;
}

bool code_unprotect(const void *start, size_t size)
{
    return set_protection(start, size, PROT_READ | PROT_WRITE | PROT_EXEC);
}

bool code_protect(const void *start, size_t size)
{
    return set_protection(start, size, PROT_READ | PROT_EXEC);
}

bool code_overwrite(uint8_t *place, const uint8_t *bytes)
{
    if (!code_unprotect(place, ARCHITECTURE_JUMP_SIZE))
        return false;
    store_running_code(place, bytes);
    code_protect(place, ARCHITECTURE_JUMP_SIZE);
    return true;
}
