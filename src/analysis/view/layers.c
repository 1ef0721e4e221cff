#include "analysis/view/layers.h"

#include "support/prefixes.h"
#include "symbols/routines.h"

enum layer module_layer(const struct profile *profile, uint32_t module)
{
    static const char *const cpp[] = {"libstdc++", "libc++", NULL};
    static const char *const runtimes[] = {"libgfortran", "libgcc_s", "libifcore",
                                           "libifport",   "libflang", "libnvf",
                                           "linux-vdso",  "[vdso]",   NULL};
    static const char *const beneath_mpi[] = {"libpmix", "libhwloc",  "libucp", "libuct",
                                              "libucs",  "libfabric", NULL};
    if (module == MARKER_MODULE)
        return LAYER_MARKER;
    const char *name = profile_module_name(profile, module);
    if (!name)
        return LAYER_APPLICATION;
    if (is_c_library(name) || is_maths_library(name) || is_string_library(name) ||
        is_sonde_library(name) || has_any_prefix(name, runtimes))
        return LAYER_RUNTIME;
    if (is_openmp_library(name) || is_mpi_library(name) || has_any_prefix(name, beneath_mpi))
        return LAYER_PARALLEL_RUNTIME;
    return has_any_prefix(name, cpp) ? LAYER_CPP_LIBRARY : LAYER_APPLICATION;
}

enum layer location_layer(const struct profile *profile, uint32_t location)
{
    static const char *const namespaces[] = {"std::", "__gnu_cxx::", NULL};
    const struct function *function = &profile->functions[profile->locations[location].function];
    enum layer layer = module_layer(profile, function->module);
    if (layer != LAYER_APPLICATION)
        return layer;
    if (has_any_prefix(function->name, namespaces))
        return LAYER_CPP_LIBRARY;
    /* Linked statically, or inlined from a header as printf and atof are. */
    const char *file = profile_file_path(profile, function->file);
    bool is_runtime = g_str_has_prefix(function->name, "_gfortran") ||
                      (file && g_str_has_prefix(file, "/usr/include/") && !function->scope);
    return is_runtime ? LAYER_RUNTIME : LAYER_APPLICATION;
}

bool is_mpi_module(const struct profile *profile, uint32_t module)
{
    return module_layer(profile, module) == LAYER_PARALLEL_RUNTIME &&
           !is_openmp_library(profile_module_name(profile, module));
}
