/* Asks the kernel whether a load would fault, at a fraction of the cost of process_vm_readv. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/syscall.h"

/* The kernel reads the page's first word as a set of signals to block. That changes nothing during
 * a walk, when all are blocked. An invalid request would do too, but Valgrind prints each one. */
static inline bool is_page_readable(uintptr_t page)
{
    const uint64_t unblockable = 1U << (SIGKILL - 1) | 1U << (SIGSTOP - 1);
    uint64_t before = 0;
    if (!page || raw_syscall(SYS_rt_sigprocmask, SIG_BLOCK, page, &before, sizeof before) != 0)
        return false;
    if (before != ~unblockable)
        raw_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, 0, sizeof before);
    return true;
}
