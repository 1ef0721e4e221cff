/* Tells the runtimes of the languages, of MPI and of OpenMP from all other code, by their names.
 * That other code includes libraries such as NetCDF; what the user can change is in own_code.h. */
#pragma once

#include "profile/profile.h"

enum owner {
    OWNER_USER,        /* Of no runtime, which does not make it own code. */
    OWNER_CPP_LIBRARY, /* Also its templates, compiled into the program. */
    OWNER_RUNTIME,     /* Of C or Fortran, with the maths libraries. */
    OWNER_PARALLEL_RUNTIME,
    OWNER_NOBODY, /* A marker. */
};

enum owner module_owner(const struct profile *profile, uint32_t module);
enum owner owner_of(const struct profile *profile, uint32_t location);

/* The MPI library, or one that it builds on. */
bool is_mpi_module(const struct profile *profile, uint32_t module);

/* Whether it is OWNER_USER's. */
bool is_own_module(const struct profile *profile, uint32_t module);
