/* Frames of Python. Their addresses follow from names and lines alone, so that all processes agree
 * on them. docs/internals/format/README.md is the specification. */
#pragma once

#include <stdint.h>

#define PYTHON_MODULE_NAME "[Python]"

enum {
    PYTHON_LINE_BITS = 20
};

/* `function` is the key of a RECORD_PYTHON_FUNCTION. A line that does not fit becomes unknown. */
static inline uint64_t python_address(uint64_t function, uint32_t line)
{
    return function << PYTHON_LINE_BITS | (line >> PYTHON_LINE_BITS ? 0 : line);
}

static inline uint64_t python_function_at(uint64_t address)
{
    return address >> PYTHON_LINE_BITS;
}

static inline uint32_t python_line_at(uint64_t address)
{
    return address % (1U << PYTHON_LINE_BITS);
}
