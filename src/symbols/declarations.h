/* Reads from the text of Fortran, C, C++ or Python which variables a statement allocates, and
 * where one is declared. */
#pragma once

#include "symbols/statement.h"

struct named_statement {
    uint32_t first_line; /* From 1. */
    uint32_t last_line;
    GPtrArray *variables;       /* In the order written. Empty if it only makes temporaries. */
    unsigned initializer_count; /* So many of the first are in a constructor's initializer list. */
};

/* The statements that `line` is part of. The caller releases `variables`. */
struct named_statement read_allocating_statement(struct source_lines source, uint32_t line);

/* The same for Python, where only the result of one call is sure to be no temporary. */
struct named_statement read_python_assignment(struct source_lines source, uint32_t line);

/* gfortran gives the `line` that first names a variable, which is often a PUBLIC statement. */
uint32_t line_of_declaration(struct source_lines source, uint32_t line, const char *name);
