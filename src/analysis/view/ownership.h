/* Tells the code that users can change from the libraries of their compiler and their system. */
#pragma once

#include "profile/profile.h"

enum owner {
    OWNER_USER,
    OWNER_CPP_LIBRARY, /* Also its templates, compiled into the program. */
    OWNER_RUNTIME,     /* Of C or Fortran, with the maths libraries. */
    OWNER_PARALLEL_RUNTIME,
    OWNER_NOBODY, /* A marker. */
};

enum owner module_owner(const struct profile *profile, uint32_t module);
enum owner owner_of(const struct profile *profile, uint32_t location);

/* The MPI library, or one that it builds on. */
bool is_mpi_module(const struct profile *profile, uint32_t module);

bool is_own_module(const struct profile *profile, uint32_t module);
