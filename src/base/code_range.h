/* Addresses in a running process, from `start` up to `end`. */
#pragma once

#include <stdint.h>

struct code_range {
    uintptr_t start, end;
};
