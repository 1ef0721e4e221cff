/* Loads the sampler's records into the model's stacks. */
#pragma once

#include "profile/loading/image.h"

extern const struct family_loader sample_loader;

/* The profile's node for one of the image's stack ids. Gives NO_ID for NO_STACK; and for an id
 * that was never defined, after failing `fields`. */
uint32_t image_stack(struct image *image, uint64_t id, struct byte_reader *fields);

/* A thread that was asleep when its process was killed, or last looked at. */
struct sleeper {
    uint32_t thread;
    uint32_t node;
    uint64_t time; /* For which it had been, in nanoseconds. */
};

/* NULL if there are none. */
const GArray *profile_sleepers(const struct profile *profile);
