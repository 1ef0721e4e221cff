/* A progress bar on standard error. It shows only on a terminal, and only once the work has
 * proved slow; it wipes itself when the work is done. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct progress {
    const char *label;
    int64_t next_drawing;
    int drawn_width;
};

/* `context` is a struct progress with only its label set. Fits struct load_observer. */
void progress_advance(void *context, size_t done, size_t total);
void progress_wipe(struct progress *progress);
