/* The process's phases: their names, which one it is in, and how long each has lasted. */
#pragma once

#include "sampler/extension.h"

/* The phase of that name, which need not end with a NUL. Not at signal time. */
uint32_t phase_named(const char *name, size_t length);

/* Not at signal time. */
void phase_begin(uint32_t phase);
/* Likewise, but it goes on after an interruption, and does not count as begun again. */
void phase_resume(uint32_t phase);

/* After tallies_start_image. */
void phases_start_image(void);
void phases_before_flush(void);
void phases_flush(const struct flush *flush);
/* These precede all records that refer to a phase. */
void phases_put_names(bool all, struct record_buffer *out);
