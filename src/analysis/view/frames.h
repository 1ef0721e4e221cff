/* Lays out a profile's frames, without costs: a forest in preorder, so that a frame's descendants
 * are the ids up to its `end`. Inlined calls have frames too. */
#pragma once

#include "analysis/measure/measure.h"

struct loops;

struct frame {
    uint32_t parent;
    uint32_t end;
    uint32_t location;
    uint32_t function;
    struct cost self;
    struct cost inclusive;
};

struct frame_options {
    bool is_flat; /* The items are locations, each without its callers, rather than nodes. */
    bool without_inlining;
    const struct loops *loops; /* Unless NULL, each gets a frame around those of its code. */
};

struct frame_layout {
    struct frame *frames;
    uint32_t frame_count;
    uint32_t *item_frames;
    uint32_t *frame_loops; /* NULL without loops. */
};

/* Puts frames in preorder. `nodes` are in any order in which parents come first. Returns the place
 * of each. With `loops`, a location past the profile's last stands for a loop. */
uint32_t *arrange_frames(const struct profile *profile, const struct loops *loops,
                         const struct node *nodes, uint32_t count, struct frame_layout *layout);

struct frame_layout lay_out_frames(const struct profile *profile, struct frame_options options);
