/* Finds the functions of one profile in another, which may be of another build. */
#pragma once

#include "profile/profile.h"

/* For each function of `left`, its partner in `right` or NO_ID. No two have the same partner.
 * Only functions that are flagged in `left_wanted` and `right_wanted` take part. */
uint32_t *match_functions(const struct profile *left, const bool *left_wanted,
                          const struct profile *right, const bool *right_wanted);
