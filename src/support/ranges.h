/* Lists of numbers, for people. */
#pragma once

#include <stdint.h>

/* "0-2, 5", or past a few ranges "0, 2, 4 and 97 more". The numbers rise. */
char *describe_ranges(const uint32_t *numbers, uint32_t count);
