/* Which piece of own code answers for a stack.
 *
 * It is the innermost own function, or that function's line if it calls other code there. But a
 * routine that serves several callers says little, so its caller answers for all that it does,
 * unless it leads to MPI calls, or only wraps another such routine. */
#pragma once

#include "analysis/view/view.h"

struct culprit {
    uint32_t id;     /* The same for all frames of one piece; below the view's frame count. */
    uint32_t frame;  /* Its function and line. Not own code, if none leads to the stack. */
    uint32_t callee; /* The function that it calls there, or NO_ID. */
};

/* By frame, whatever the view selects. */
struct culprit *find_culprits(const struct view *view);
/* Likewise, but no caller answers for an OpenMP region, as the whole team has the same. */
struct culprit *find_culprits_in_teams(const struct view *view);
