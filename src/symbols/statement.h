/* Reads from the text of Fortran, C, C++ or Python which variables a statement allocates. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct allocating_statement {
    uint32_t first_line; /* From 1. */
    uint32_t last_line;
    GPtrArray *variables; /* In the order written. Empty if it only makes temporaries. */
    bool is_returned;     /* Its function only hands the memory on, as a wrapper of malloc does. */
};

bool is_fortran_file(const char *path);

/* Without comments, the text of strings, and spaces at the ends. The caller frees it. */
char *code_of_line(const char *path, const char *line);

/* The statements that `line` is part of. The caller releases `variables`. */
struct allocating_statement read_allocating_statement(const char *path, char *const *lines,
                                                      uint32_t line_count, uint32_t line);

/* The same for Python, where only the result of one call is sure to be no temporary. */
struct allocating_statement read_python_assignment(char *const *lines, uint32_t line_count,
                                                   uint32_t line);
