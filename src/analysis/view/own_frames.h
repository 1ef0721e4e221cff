/* Folds frames so that all cost is charged to own code. Each call that leaves own code becomes one
 * *charged* frame: a leaf beside the calling frame, at the same location, with the function that
 * it called in `callees`. Own code that a library calls back hangs below its own caller. */
#pragma once

#include "analysis/view/frames.h"

/* Returns the location that stands for stacks without own code. Call it before anything is sized
 * by the profile's functions or locations, as the first call adds one of each. */
uint32_t outside_own_code(struct profile *profile);

/* That location's function. Only after outside_own_code. */
uint32_t outside_own_function(const struct profile *profile);

struct own_frames {
    struct frame_layout layout; /* Without costs. Its items are the frames that were folded. */
    uint32_t *callees;          /* By frame; NO_ID unless it is charged. */
    bool *in_focus;             /* By frame, if there is a focus. */
};

/* `loops` are those of `whole`, and `in_focus` is by its frames. Either may be NULL. */
struct own_frames fold_to_own_frames(const struct profile *profile,
                                     const struct frame_layout *whole, const struct loops *loops,
                                     const bool *in_focus);
