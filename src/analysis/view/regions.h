/* Where OpenMP regions are in a view's frames. Tasks belong to the region that runs them. */
#pragma once

#include "analysis/view/view.h"

/* The forks that the hooks saw; none in a counted profile. */
struct forks {
    struct id_map bodies; /* From the location of a fork to that of its body. */
    bool *is_forked;      /* By function id. */
};

struct forks *forks_create(const struct profile *profile);
void forks_destroy(struct forks *forks);
DEFINE_CLEANUP(forks, forks_destroy)

/* The location of the body that belongs between `node` and its parent, or NO_ID. A stack lacks it
 * in the wait at a region's end, and where the body ends with a jump to another function. */
uint32_t missing_body(const struct profile *profile, const struct forks *forks,
                      const struct node *node);

/* For each frame, the function id of the innermost region's body, or NO_ID. In a counted profile
 * it may also be REGION_UNKNOWN. */
uint32_t *view_frame_regions(const struct view *view);
