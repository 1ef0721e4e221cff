#include "analysis/advice/compilers.h"

#include <string.h>

#include "profile/naming/code.h"
#include "symbols/statement.h"

#define GCC_FLAGS "-O3 -march=native", "-O3 -ffast-math -march=native", "-fopt-info-vec-missed"
#define LLVM_FLAGS                                                                                 \
    "-O3 -march=native", "-O3 -ffast-math -fveclib=libmvec -march=native",                         \
        "-Rpass-analysis=loop-vectorize"

/* The first whose mark is found applies. */
static const struct compiler compilers[] = {
    {"Intel", "Intel's compiler", "-O3 -xHost", "-O3 -xHost -fp-model=fast", "-qopt-report=3"},
    {"flang", "flang", LLVM_FLAGS},
    {"clang", "clang", LLVM_FLAGS},
    {"GNU Fortran", "gfortran", GCC_FLAGS},
    {"GNU ", "GCC", GCC_FLAGS},
    {"GCC", "GCC", GCC_FLAGS},
    {"", "the compiler", GCC_FLAGS},
};

struct build build_of(const struct profile *profile, uint32_t location)
{
    const struct location *place = &profile->locations[location];
    const char *producer = profile_compiler_at(profile, place->module, place->address) ?: "";
    struct build build = {compilers, strstr(producer, " -"),
                          strstr(producer, "Fortran") ||
                              is_fortran_file(profile_file_path(profile, place->file))};
    while (!strstr(producer, build.compiler->mark))
        build.compiler++;
    return build;
}

char *build_flag(const struct build *build, const char *prefix)
{
    g_autofree char *wanted = g_strconcat(" ", prefix, NULL);
    const char *flag = build->flags ? g_strrstr(build->flags, wanted) : NULL;
    return flag ? g_strndup(flag + 1, strcspn(flag + 1, " ")) : NULL;
}

bool allows_fast_maths(const struct build *build)
{
    return build->flags &&
           (strstr(build->flags, " -ffast-math") || strstr(build->flags, " -Ofast"));
}
