/* Makes the nodes for a counted profile's calling contexts, so that they read like sampled stacks.
 */
#pragma once

#include "profile/profile.h"

/* By location: the one that stands for it in the tree. Where the reader has no use for addresses,
 * that is one for each line. */
uint32_t *tree_places(struct profile *profile, bool folds_trifles);

/* By context: the node at the start of its function. Its other code goes beside that node.
 * `sides` is as in struct tree_savings. */
uint32_t *context_nodes(struct profile *profile, const uint32_t *places, const uint8_t *sides);
