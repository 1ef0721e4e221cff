/* Finds the loop statements in the text of Fortran, C or C++, without the preprocessor. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct source_loop {
    uint32_t first_line; /* That of its do, for or while, from 1. */
    uint32_t last_line;
    uint32_t parent;   /* The index of the loop around it, or UINT32_MAX. */
    char variable[32]; /* In Fortran in lower case. Empty if it has none. */
};

/* Of struct source_loop, in the order written: each comes before those inside it. */
GArray *find_source_loops(const char *path, char *const *lines, uint32_t line_count);

/* The innermost of `loops` that holds `line` and lies outside `inner`, which may be NULL; or NULL.
 */
const struct source_loop *source_loop_around(const GArray *loops, const struct source_loop *inner,
                                             uint32_t line);

/* Where `word` stands in the directives just above `line`, in any case; or NULL. */
const char *find_in_directives(char *const *lines, uint32_t line, const char *word);

/* Whether the loop assigns to an element that it may also use at other values of both its own
 * variable and `variable`, which is that of an inner loop, or its own again. */
bool uses_own_neighbours(const char *path, char *const *lines, const struct source_loop *loop,
                         const char *variable);

/* Where a line of Fortran has `variable` among the subscripts of its arrays. */
struct subscript_uses {
    uint32_t first;
    uint32_t later; /* And not in the first too. */
};

struct subscript_uses find_subscript_uses(const char *path, const char *line, const char *variable);
