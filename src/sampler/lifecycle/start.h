/* Begins to record an image: when the library is loaded, and again in each forked child. */
#pragma once

#include <stdbool.h>

/* Call once, from the first thread, which has `stack_end` above all its frames.
 * Returns false if nothing is to be recorded. */
bool start_recording(const char *const *arguments, const char *const *environment,
                     const void *stack_end);

/* In a child of fork, before anything else. */
void start_recording_child(void);
