/* Tells the runtimes of the languages, of MPI and of OpenMP from all that is built on them, by
 * their names. This says what code does; whose it is, only own_code.h says. */
#pragma once

#include "profile/profile.h"

/* From the top down. */
enum layer {
    LAYER_APPLICATION, /* The program, and libraries such as NetCDF. */
    LAYER_CPP_LIBRARY, /* Also its templates, compiled into the program. */
    LAYER_RUNTIME,     /* Of C or Fortran, with the maths libraries. */
    LAYER_PARALLEL_RUNTIME,
    LAYER_MARKER,
};

enum layer module_layer(const struct profile *profile, uint32_t module);
enum layer location_layer(const struct profile *profile, uint32_t location);

/* The MPI library, or one that it builds on. */
bool is_mpi_module(const struct profile *profile, uint32_t module);

static inline bool is_application_module(const struct profile *profile, uint32_t module)
{
    return module_layer(profile, module) == LAYER_APPLICATION;
}
