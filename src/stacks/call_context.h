/* One calling context of one thread. */
#pragma once

#include <stdint.h>

struct call_context {
    void *memo; /* For the hook to keep what it has looked up. May be NULL again at any call. */
    uint32_t stack;
};
