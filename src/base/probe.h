/* Asks the kernel whether a load would fault, at a tenth of the cost of process_vm_readv. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/syscall.h"

/* The kernel copies the signal set in before it rejects the request. */
static inline bool is_page_readable(uintptr_t page)
{
    enum {
        NO_SUCH_REQUEST = -1
    };
    return page && raw_syscall(SYS_rt_sigprocmask, NO_SUCH_REQUEST, page, 0, 8) == -EINVAL;
}
