/* A thread-local variable has only an offset in its file. Where data is named by address, it counts
 * as lying so far above this one, which no file uses. */
#pragma once

#include <stdint.h>

#define THREAD_LOCAL_BASE (UINT64_C(1) << 46)
