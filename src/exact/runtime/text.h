/* The little text handling that the engine needs. It cannot use the C library's, whose routines
 * overwrite the program's vector registers. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

/* Knows %s, %lu, %lx and %%. Cuts the text short to fit, always terminates it, and gives its
 * length. */
__attribute__((format(printf, 3, 4))) size_t text_format(char *text, size_t size,
                                                         const char *format, ...);
size_t text_format_list(char *text, size_t size, const char *format, va_list values);

/* Reads the digits at `*text`, in base 10 or 16, and moves past them. */
uint64_t text_number(const char **text, unsigned base);
