/* What the gaps between MPI calls were made of, by the site that ended them and by their length.
 * Samples tell what ran. What they miss was spent asleep, if the thread slept about then. */
#pragma once

#include "analysis/view/view.h"

struct gap_part {
    uint32_t frame;
    double share;
};

struct gap_content {
    struct gap_part *parts; /* Their shares add up to 1. A frame may have several. */
    uint32_t part_count;
    double samples; /* That the shares rest on; 0 if they are a guess. */
};

struct gap_contents;

struct gap_contents *gap_contents_create(const struct view *view);
void gap_contents_destroy(struct gap_contents *contents);
DEFINE_CLEANUP(gap_contents, gap_contents_destroy)

/* Where nothing is known of the gap, its one part is the code that makes the call after it.
 * The result lasts until the next call. */
struct gap_content gap_content(struct gap_contents *contents, uint32_t site, uint32_t length_class);
