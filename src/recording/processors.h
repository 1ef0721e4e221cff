/* The record of an image that is another process's, and so has processors of its own. */
#pragma once

#include "recording/writer.h"

/* Those that a process may run on, as sched_getaffinity gives them. */
struct processor_mask {
    uint8_t bits[512];
};

void record_image_on(struct record_buffer *buffer, const struct image_record *image,
                     const struct processor_mask *allowed);
