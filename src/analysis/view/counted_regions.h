/* A counted profile has calls but no stacks, so a function is in a region only if every path of
 * calls to it comes through that region's body last. */
#pragma once

#include "analysis/view/view.h"

/* For code that ran in two regions, or both in and outside one. */
#define REGION_UNKNOWN (NO_ID - 1)

/* By function id: the function id of its region's body, REGION_UNKNOWN, or NO_ID outside all. */
uint32_t *regions_by_calls(const struct view *view);
