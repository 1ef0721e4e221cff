/* Finds the rows of one breakdown in another by the same keys, which may be of another build. */
#pragma once

#include "analysis/breakdown/breakdown.h"

/* For each row of `before`, its partner's index in `after`, or NO_ID. No two have the same. */
uint32_t *match_rows(const struct breakdown *before, const struct breakdown *after);
