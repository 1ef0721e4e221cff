/* Gathers, scatters and masked moves, whose accesses depend on vector and mask registers.
 * Each active lane of a gather, a scatter or an AVX masked move is one access, as in Callgrind.
 * An AVX-512 masked move is one access, from its first active lane to its last. */
#pragma once

#include "exact/simulation/state.h"

bool has_lanes(const struct full_instruction *full);

void emit_lane_accesses(const struct site *site);
