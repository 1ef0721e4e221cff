/* Reads from the text of Fortran, C or C++ what a caller calls the memory that its callee
 * allocates: as the result, through an argument, or as a member of an object. */
#pragma once

#include "symbols/declarations.h"

struct callee {
    struct source_lines source;
    const char *function;   /* As in "Field::resize". Valid UTF-8. */
    uint32_t function_line; /* Of its heading; no later than `line`. */
    uint32_t line;          /* Which allocates, or calls what does. */
    /* Its name for the memory: "" for the line's own value, and "->u" for a part of that. */
    const char *variable;
};

/* Whether `variable` is itself the function's result, as in a wrapper of malloc. */
bool is_whole_result(const struct callee *callee);

/* One name for each call in the statements at `line` of the `caller`; none if the callee keeps the
 * memory. The caller releases `variables`. */
struct named_statement read_handover(const struct callee *callee, struct source_lines caller,
                                     uint32_t line);
