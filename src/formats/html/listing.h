/* The machine code that a page holds: that of the costliest functions, up to the limit. */
#pragma once

#include "formats/html/page.h"
#include "profile/naming/code.h"
#include "symbols/instruction.h"

struct listed_extent {
    struct code_extent extent;
    double weight;  /* Cost per byte. */
    uint32_t first; /* Of its instructions. */
    uint32_t count;
};

struct listing {
    struct listed_extent *extents;
    struct instruction *instructions;
    uint32_t extent_count, instruction_count;
    struct id_map index;
    bool *may_hold; /* By real function; spares most look-ups in the index. */
};

struct listing *listing_create(struct page *page, const struct view *view);
void listing_destroy(struct listing *listing);
DEFINE_CLEANUP(listing, listing_destroy)

/* The instruction that starts or ends at a location's address, or NO_ID. */
uint32_t listing_find(const struct listing *listing, const struct location *location);
