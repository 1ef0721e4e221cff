/* What a call moves: the bytes in the buffers that count on this rank, whichever algorithm the
 * library uses to move them. MPI_IN_PLACE counts as the buffer that it stands for. */
#pragma once

#include "base/id_map.h"
#include "sampler/mpi/call.h"

struct transfer {
    uint64_t sent;
    uint64_t received;
    uint32_t peer; /* In MPI_COMM_WORLD. */
    bool is_to_peer;
    bool is_from_peer;  /* Only for one-sided calls: a receive is known to its sender. */
    bool awaits_status; /* Only its status will tell how much was received. */
};

/* After the call has succeeded. It reads no argument that MPI would have ignored.
 * `transfer` starts zeroed. Returning it would copy it with loads that wait for all of MPI's
 * stores. */
void find_transfer(const struct mpi_call *call, struct transfer *transfer);
