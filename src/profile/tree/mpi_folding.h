/* Gives each MPI call one frame, under its C name, whichever language and library made it.
 *
 * Node ids stay valid: a node inside MPI becomes a copy of its call's, and loses its costs to that.
 * The program's own code that MPI calls back, such as a reduction's operator, stays below the call.
 */
#pragma once

#include "profile/profile.h"

/* For a named profile with its tree. Also extends each timed call site by the frame of its MPI
 * function, which is all that it does with `keeps_internals`. */
void fold_mpi_calls(struct profile *profile, bool keeps_internals);

/* By function id: "MPI_Send" for that function of an MPI library in any spelling, and else NULL.
 * NULL if the profile has no such function. */
const char **mpi_function_names(const struct profile *profile);
