#include "analysis/view/packages.h"

#include <string.h>

#include "profile/naming/package_folders.h"
#include "support/name_syntax.h"
#include "support/prefixes.h"
#include "support/short_names.h"
#include "symbols/routines.h"

/* Not all of /usr and /opt: clusters and containers keep users' work there too. */
static const char *const system_folders[] = {
    "/bin/",           "/sbin/",      "/lib/",           "/lib64/",        "/usr/bin/",
    "/usr/sbin/",      "/usr/lib",    "/usr/include/",   "/usr/share/",    "/usr/src/debug/",
    "/usr/tce/",       "/usr/mpi/",   "/usr/local/bin/", "/usr/local/lib", "/usr/local/include/",
    "/usr/local/cuda", "/opt/intel/", "/opt/cray/",      "/opt/nvidia/",   "/opt/rocm",
    "/opt/AMD/",       "/opt/arm/",   "/opt/rh/",        "/opt/ohpc/",     "/opt/conda/",
    "/nix/store/",     "/gnu/store/", "/cvmfs/",         "/snap/",         NULL};

static const char *const package_parts[] = {"/include/c++/",
                                            "/lib/gcc/",
                                            "/lib/clang/",
                                            "/oneapi/",
                                            "/opt/spack/",
                                            "/.spack-env/",
                                            "/spack-stage",
                                            "/miniconda",
                                            "/anaconda",
                                            "/miniforge",
                                            "/mambaforge",
                                            "/micromamba/",
                                            "/.conda/",
                                            "/conda/envs/",
                                            "/conda-bld/",
                                            "/.pixi/",
                                            "/easybuild/",
                                            "/site-packages/",
                                            "/dist-packages/",
                                            "/.conan",
                                            "/vcpkg_installed/",
                                            "/_deps/",
                                            "/fortranobject.c",
                                            "/include/pybind11/",
                                            "/include/nanobind/",
                                            "/include/python3.",
                                            NULL};

static bool has_any_part(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

/* Spack ends the name of a package's folder with a hash. */
static bool is_spack_folder(const char *name, size_t length)
{
    enum {
        HASH_LENGTH = 32
    };
    const char *hash = name + length - MIN(length, HASH_LENGTH);
    return hash > name && hash[-1] == '-' &&
           strspn(hash, "abcdefghijklmnopqrstuvwxyz234567") == HASH_LENGTH;
}

/* Environment modules install in NAME/VERSION. */
static bool is_version_folder(const char *name)
{
    size_t digits = strspn(name, "0123456789");
    const char *rest = name + strcspn(name, "/");
    return digits > 0 && name[digits] == '.' && g_ascii_isdigit(name[digits + 1]) &&
           has_any_part(rest, (const char *const[]){"/lib/", "/lib64/", "/include/", NULL});
}

/* Users number their own folders too. */
static bool holds_program(const struct profile *profile, const char *folder, size_t length)
{
    for (uint32_t id = 0; id < profile->module_count; id++) {
        const struct module *module = &profile->modules[id];
        if (module->kind == MODULE_PROGRAM && module->path &&
            strncmp(module->path, folder, length) == 0)
            return true;
    }
    return false;
}

bool is_package_path(const struct profile *profile, const char *path)
{
    if (has_any_prefix(path, system_folders) || has_any_part(path, package_parts) ||
        is_in_package_folder(profile, path))
        return true;
    for (const char *name = path, *end; (end = strchr(name, '/')); name = end + 1) {
        if (is_spack_folder(name, (size_t)(end - name)) ||
            (is_version_folder(name) && !holds_program(profile, path, (size_t)(end + 1 - path))))
            return true;
    }
    return false;
}

bool is_common_library(const char *name)
{
    static const char *const libraries[] = {
        "libblas",      "libcblas",  "libopenblas", "libblis",  "libflexiblas", "liblapack",
        "libscalapack", "libmkl",    "libsci_",     "libarmpl", "libfftw",      "libgsl",
        "libhdf5",      "libnetcdf", "libpnetcdf",  "libpetsc", "libHYPRE",     "libmetis",
        "libparmetis",  "libscotch", "libptscotch", "libboost", "libkokkos",    "libtbb",
        "libz.",        "libzstd",   "libcurl",     "libevent", "libnuma",      "libcuda",
        "libpython",    NULL};
    return has_any_prefix(name, libraries);
}

bool is_library_function(const char *name)
{
    static const char *const prefixes[] = {
        "std::",     "__gnu_cxx::",        "Eigen::", "boost::",     "Kokkos::", "_gfortran",
        "_FortranA", "Fortran::runtime::", "f2py",    "sonde_phase", "sonde::",  NULL};
    return has_any_prefix(name + return_type_length(name), prefixes) || is_allocator(name) ||
           strcmp(name, "_start") == 0;
}

const char *library_operation(const struct function *function)
{
    static const char *const operations[] = {"Eigen::…::product", "Eigen::…::inverse",
                                             "Eigen::…::solve"};
    if (!function->scope || !g_str_has_prefix(function->scope, "Eigen::internal"))
        return NULL;
    g_autofree char *bare = bare_function_name(function->name);
    for (size_t index = 0; index < G_N_ELEMENTS(operations); index++) {
        if (strstr(bare, strrchr(operations[index], ':') + 1))
            return operations[index];
    }
    return NULL;
}
