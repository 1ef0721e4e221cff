#include "analysis/view/ownership.h"

#include "support/prefixes.h"
#include "symbols/routines.h"

enum owner module_owner(const struct profile *profile, uint32_t module)
{
    static const char *const cpp[] = {"libstdc++", "libc++", NULL};
    static const char *const runtimes[] = {"libgfortran", "libgcc_s", "libifcore",
                                           "libifport",   "libflang", "libnvf",
                                           "linux-vdso",  "[vdso]",   NULL};
    static const char *const beneath_mpi[] = {"libpmix", "libhwloc",  "libucp", "libuct",
                                              "libucs",  "libfabric", NULL};
    if (module == MARKER_MODULE)
        return OWNER_NOBODY;
    const char *name = profile_module_name(profile, module);
    if (!name)
        return OWNER_USER;
    if (is_c_library(name) || is_maths_library(name) || is_string_library(name) ||
        is_sonde_library(name) || has_any_prefix(name, runtimes))
        return OWNER_RUNTIME;
    if (is_openmp_library(name) || is_mpi_library(name) || has_any_prefix(name, beneath_mpi))
        return OWNER_PARALLEL_RUNTIME;
    return has_any_prefix(name, cpp) ? OWNER_CPP_LIBRARY : OWNER_USER;
}

enum owner owner_of(const struct profile *profile, uint32_t location)
{
    static const char *const namespaces[] = {"std::", "__gnu_cxx::", NULL};
    const struct function *function = &profile->functions[profile->locations[location].function];
    enum owner owner = module_owner(profile, function->module);
    if (owner != OWNER_USER)
        return owner;
    if (has_any_prefix(function->name, namespaces))
        return OWNER_CPP_LIBRARY;
    /* Linked statically, or inlined from a header as printf and atof are. */
    const char *file = profile_file_path(profile, function->file);
    bool is_runtime = g_str_has_prefix(function->name, "_gfortran") ||
                      (file && g_str_has_prefix(file, "/usr/include/") && !function->scope);
    return is_runtime ? OWNER_RUNTIME : OWNER_USER;
}

bool is_mpi_module(const struct profile *profile, uint32_t module)
{
    return module_owner(profile, module) == OWNER_PARALLEL_RUNTIME &&
           !is_openmp_library(profile_module_name(profile, module));
}

bool is_own_module(const struct profile *profile, uint32_t module)
{
    return module_owner(profile, module) == OWNER_USER;
}
