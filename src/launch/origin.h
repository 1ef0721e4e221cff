/* The moment from which all processes of a profile count their slices of time, and --duration. */
#pragma once

#include <stdint.h>

/* From the Unix epoch. It is the launch's start, or the first rank's if sonde is before the
 * launcher, which may have waited long for its nodes. */
uint64_t origin_claim(const char *profile);

/* After the last rank. */
void origin_remove(const char *profile);
