/* Chooses which frames a page keeps when there are too many. Cold stacks lose their middle, never
 * their last frame, so totals and self costs stay exact. */
#pragma once

#include "formats/html/page.h"

enum fate {
    FATE_KEPT,
    FATE_LEAF,      /* It has a self cost and a parent that is kept, but what is below it is not. */
    FATE_BELOW_GAP, /* It has a self cost, and some of its callers are dropped. */
    FATE_DROPPED,
};

/* By frame, or NULL if all are kept. */
enum fate *prune_frames(struct page *page, const struct view *view);
