/* The forks of OpenMP regions that the sampler's hooks saw; none in a counted profile. */
#pragma once

#include "profile/profile.h"

struct forks {
    struct id_map bodies; /* From the location of a fork to that of its body. */
    bool *is_forked;      /* By function id. */
};

struct forks *forks_create(const struct profile *profile);
void forks_destroy(struct forks *forks);
DEFINE_CLEANUP(forks, forks_destroy)

bool holds_directive(const struct function *function, const struct function *body);

/* The location of the body that belongs between `node` and its parent, or NO_ID. A stack lacks it
 * in the wait at a region's end, and where the body ends with a jump to another function. */
uint32_t missing_body(const struct profile *profile, const struct forks *forks,
                      const struct node *node);
