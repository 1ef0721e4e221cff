/* The demangler for C++, kept from running away. Thread-safe. */
#pragma once

#include <stdbool.h>

/* NULL unless `symbol` is a mangled name of at most 1,024 letters, which is libiberty's limit, that
 * stands for at most a megabyte. The caller frees it. */
char *demangle(const char *symbol, bool with_return_type);
