/* The names of a process's phases, for both engines. A zeroed struct knows only the first phase.
 * Any thread may look a name up at any time, but only one may add at a time. Calls no libc. */
#pragma once

#include "recording/period_records.h"

struct phase_names {
    uint32_t last; /* The highest id. */
    uint32_t written;
    uint16_t slots[2 * PHASE_LIMIT];
    char names[PHASE_LIMIT][PHASE_NAME_LIMIT + 1];
};

/* A name ends after `length` bytes or at a NUL. Returns NO_ID for one that can still be added. */
uint32_t phase_names_find(const struct phase_names *names, const char *name, size_t length);
uint32_t phase_names_add(struct phase_names *names, const char *name, size_t length);

/* Adds records for the new names, or for all. */
void phase_names_put(struct phase_names *names, bool all, struct record_buffer *out);
