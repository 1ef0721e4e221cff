#pragma once

#include <stdint.h>

/* The bytes of memory that this process and its children may use: the machine's, or the least limit
 * of the control groups around it, which is how batch systems and containers set one. */
uint64_t memory_limit(void);
