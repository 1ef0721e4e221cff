/* Reads from the text of a C++ class what its constructor may allocate before its body. That is
 * not just what the initializer list names, and the order is the class's. */
#pragma once

#include "symbols/statement.h"

/* `listed` are the list's names, and end with NULL. Gives bases and members in the order in which
 * they are initialized; NULL unless `source` defines a class of that name that has all the listed.
 * The caller releases them. */
GPtrArray *read_allocating_members(struct source_lines source, const char *class_name,
                                   const char *const *listed);
