/* The threads that an MPI library starts for itself. They sleep through the run, so they would take
 * most of its wall time and say nothing about the program. */
#pragma once

#include "profile/profile.h"

/* A flag per thread id, or NULL if there are none. The tree must have been built. */
bool *find_helper_threads(const struct profile *profile);
