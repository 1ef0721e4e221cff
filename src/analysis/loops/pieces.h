/* A compiler moves a function's unlikely paths to a .cold piece, but they stay part of its loops.
 * The two pieces jump into each other, so they can be told without symbols. */
#pragma once

#include "profile/naming/code.h"

/* Returns false if `piece` has no other that jumps back to it, or that is not at hand. */
bool find_other_piece(const struct profile *profile, const struct code_extent *piece,
                      struct code_extent *other);

/* Whether the function is entered at `piece` rather than at `other`. */
bool is_main_piece(const struct code_extent *piece, const struct code_extent *other);
