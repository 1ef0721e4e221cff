/* Listens to runtimes that have OpenMP's tool interface: LLVM's and Intel's. */
#pragma once

#include <stdint.h>

/* OMPT tells only where a fork returns to, which after a tail call is in another function. So the
 * hooks that see a region's body announce it first. */
void announce_fork(uintptr_t body, uintptr_t return_address);

/* For the stub of __kmpc_fork_call. Announces the fork, and returns the runtime's function. */
void *before_fork_call(uintptr_t body, uintptr_t return_address);
