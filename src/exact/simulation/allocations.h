/* Follows the program as it gets memory, and keeps the owners of addresses up to date. */
#pragma once

#include <stdint.h>

/* A thread's outermost open call of an allocator. */
struct open_allocation {
    uint64_t stack_pointer; /* 0 if there is none. */
    uint64_t size;
    uint64_t result_place; /* Where it will store the address; 0 if it returns that. */
};

void allocations_tool_add(void);
