/* Tells from the profile alone what the system, a compiler or a package manager installed, so
 * that it reads the same on any machine. */
#pragma once

#include "profile/profile.h"

/* `path` is that of a source file or a module. */
bool is_package_path(const struct profile *profile, const char *path);

/* Whether a module of this name is a library that many programs build on, such as BLAS or HDF5. */
bool is_common_library(const char *name);

/* Whether a function of this name comes from a library even when it is part of the program. */
bool is_library_function(const char *name);

/* Eigen works out an expression only as it is assigned, so the function that own code calls says
 * nothing. This gives what a function further down does, such as "Eigen::…::product"; else NULL. */
const char *library_operation(const struct function *function);
