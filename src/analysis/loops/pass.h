/* Follows every value through one pass of a loop. Of an inner loop, only the first pass is
 * followed. */
#pragma once

#include "analysis/loops/nest.h"
#include "analysis/loops/values.h"

/* Returns false for a loop that is too large to follow. Call pass_deinit in any case. */
bool pass_init(struct pass *pass, const struct observed_code *code, const struct flow_graph *graph,
               const struct nest *nest, uint32_t loop);
void pass_deinit(struct pass *pass);
