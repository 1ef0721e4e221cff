/* How much of the time in MPI calls was waiting for a late partner, and who was late.
 * docs/internals/waits.md tells how the steps work together. Times are nanoseconds.
 * A *site* is an index into the costs of load_mpi.h. */
#pragma once

#include "analysis/waits/chains.h"

struct waits {
    struct events events;
    struct match *matches;
    struct division division; /* Its `sites` have the result. */
    struct chains chains;
    double clock_error; /* The largest of any host. */
    bool has_lone_host; /* Only its system clock ties it to the others. */
};

/* Of all ranks. It is worked out once, and the profile keeps it. NULL without kept operations. */
const struct waits *waits_of(const struct profile *profile);

/* How much of some sites' waiting goes back to a partner that was moving data. */
double waits_for_transfers(const struct waits *waits, const bool *is_site_wanted);
