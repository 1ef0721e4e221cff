/* What the kernel says of this process, for either engine: its resident size, and the bytes that it
 * has read and written. Those leave out sonde's own, earlier images' and children's.
 * Safe at signal time. It opens files for a moment, which the engine must hide. */
#pragma once

#include "recording/size_curve.h"

struct traffic {
    uint64_t bytes[2]; /* Read, and written. */
};

struct footprint_meter {
    uint64_t peak_resident;
    struct size_curve resident;
    struct traffic programs;
    struct traffic others;      /* In the kernel's total, but neither the program's nor sonde's. */
    struct traffic earlier;     /* By the first thread, before the image began. */
    uint64_t children_activity; /* Rises when a child is reaped. */
    char text[8192];
};

/* While the process has one thread. */
void footprint_start(struct footprint_meter *meter);

/* Keeps the figures as they were where the kernel does not tell. */
void footprint_measure(struct footprint_meter *meter, uint64_t elapsed);

void record_footprint(struct record_buffer *buffer, const struct footprint_meter *meter);
