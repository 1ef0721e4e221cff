/* System calls that bypass libc: they leave errno alone, are no cancellation points,
 * and never reach a wrapper that the profiled program has interposed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "base/arch/syscall.h"

/* raw_syscall(SYS_write, fd, data, size) gives the result, or -errno. */
#define raw_syscall(...) RAW_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define RAW_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                          \
    count_raw_bytes(                                                                               \
        __builtin_constant_p(number) ? (long)(number) : -1,                                        \
        raw_syscall6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)))

/* What sonde itself has read and written, which the program is not to be charged with. A call
 * whose number is no constant is one that an engine passes on for the program. */
extern uint64_t raw_bytes_read, raw_bytes_written;

static inline long count_raw_bytes(long number, long result)
{
    if ((number == SYS_read || number == SYS_pread64) && result > 0)
        __atomic_add_fetch(&raw_bytes_read, (uint64_t)result, __ATOMIC_RELAXED);
    if ((number == SYS_write || number == SYS_pwrite64) && result > 0)
        __atomic_add_fetch(&raw_bytes_written, (uint64_t)result, __ATOMIC_RELAXED);
    return result;
}

static inline bool syscall_failed(long result)
{
    return (unsigned long)result >= -4095UL;
}
