/* This rank's place in each live communicator, in a form that a flush may read. From those of all
 * ranks a reader knows a communicator's members, with no call of MPI at signal time. */
#pragma once

#include "sampler/extension.h"
#include "sampler/mpi/groups.h"

/* In the caller's turn. `slot` starts as 0, and is kept with the handle. */
void membership_begin(uint32_t *slot, word handle, const struct communicator *communicator);
void membership_end(uint32_t slot);

/* At signal time. UNKNOWN_COMMUNICATOR for a handle that is not live. */
uint64_t membership_identity(word handle);
void memberships_put(const struct flush *flush);
