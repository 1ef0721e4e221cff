/* What every entry point does: find the library's function, call it, and account for the call.
 * Calls that MPI or another tool makes from inside a call are passed straight on, as are all calls
 * into a library whose ABI is unknown. No message is ever added. */
#pragma once

#include "sampler/extension.h"
#include "sampler/mpi/call.h"

/* One exported symbol. */
struct entry_point {
    void *target;      /* NULL until it has been looked up. */
    bool is_profiling; /* PMPI_X, not MPI_X. */
};

/* `arguments` has ARGUMENT_LIMIT words. */
int mpi_intercept(const struct mpi_function *function, struct entry_point *entry, word *arguments,
                  void *return_address);

/* `arguments` has three words more. */
void mpi_intercept_fortran(const char *symbol, void **target, const word *arguments,
                           void *return_address);

/* The share of the time since this was last asked that the thread spent in MPI calls. At signal
 * time, in the sampled thread. */
double mpi_take_share(struct sampled_thread *thread);

void mpi_end_thread(struct sampled_thread *thread);
