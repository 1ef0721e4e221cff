#include "analysis/advice/compilers.h"

#include <string.h>

#include "profile/naming/code.h"
#include "symbols/statement.h"

static enum family family_of(const char *producer)
{
    /* The first whose mark is found applies. */
    static const struct {
        const char *mark;
        enum family family;
    } marks[] = {{"Intel", FAMILY_INTEL},
                 {"flang", FAMILY_LLVM},
                 {"clang", FAMILY_LLVM},
                 {"GNU ", FAMILY_GCC},
                 {"GCC", FAMILY_GCC}};
    for (size_t index = 0; index < G_N_ELEMENTS(marks); index++) {
        if (strstr(producer, marks[index].mark))
            return marks[index].family;
    }
    return FAMILY_OTHER;
}

struct build build_of(const struct profile *profile, uint32_t location)
{
    const struct location *place = &profile->locations[location];
    const char *producer = profile_compiler_at(profile, place->module, place->address) ?: "";
    return (struct build){family_of(producer), strstr(producer, " -"),
                          strstr(producer, "Fortran") ||
                              is_fortran_file(profile_file_path(profile, place->file))};
}

char *build_flag(const struct build *build, const char *prefix)
{
    g_autofree char *wanted = g_strconcat(" ", prefix, NULL);
    const char *flag = build->flags ? g_strrstr(build->flags, wanted) : NULL;
    return flag ? g_strndup(flag + 1, strcspn(flag + 1, " ")) : NULL;
}

static bool was_given(const struct build *build, const char *flag)
{
    g_autofree char *all = g_strconcat(build->flags ?: "", " ", NULL);
    g_autofree char *word = g_strconcat(" ", flag, " ", NULL);
    return strstr(all, word) != NULL;
}

bool build_has(const struct build *build, const char *flag)
{
    static const char *const fast[] = {"-ffast-math",        "-fno-math-errno",
                                       "-fno-trapping-math", "-ffinite-math-only",
                                       "-fcx-limited-range", NULL};
    bool is_fast = was_given(build, "-ffast-math") || was_given(build, "-Ofast") ||
                   build->family == FAMILY_INTEL;
    return was_given(build, flag) || (is_fast && g_strv_contains(fast, flag)) ||
           (strcmp(flag, "-fno-math-errno") == 0 && build->is_fortran) ||
           (strcmp(flag, "-fno-trapping-math") == 0 && build->family == FAMILY_LLVM) ||
           (strcmp(flag, "-fveclib=libmvec") == 0 && build->family != FAMILY_LLVM) ||
           (strcmp(flag, "-flto") == 0 &&
            (was_given(build, "-fltrans") || was_given(build, "-flto=auto"))) ||
           (strcmp(flag, "-fopenmp-simd") == 0 &&
            (was_given(build, "-fopenmp") || build->family == FAMILY_INTEL));
}

static bool lacks_level(const struct build *build)
{
    g_autofree char *level = build_flag(build, "-O");
    if (!level || strcmp(level, "-O3") == 0 || strcmp(level, "-Ofast") == 0)
        return false;
    return strcmp(level, "-O2") != 0 ||
           (build->family == FAMILY_GCC && !was_given(build, "-ftree-vectorize"));
}

static bool forbids_vectors(const struct build *build)
{
    return was_given(build, "-fno-tree-vectorize") || was_given(build, "-fno-vectorize");
}

bool is_vectoriser_off(const struct build *build)
{
    return lacks_level(build) || forbids_vectors(build);
}

char *missing_flags(const struct profile *profile, const struct build *build,
                    const struct diagnosis *diagnosis, const char *const *wanted)
{
    enum {
        BASELINE_BITS = 128
    };
    GString *flags = g_string_new(lacks_level(build) ? " -O3" : "");
    if (forbids_vectors(build))
        g_string_append(flags, " -ftree-vectorize");
    /* GCC records -march=native as the processor's name, so only the code can tell. */
    if (diagnosis->is_baseline && processor_vector_bits(profile) != BASELINE_BITS &&
        build->family != FAMILY_OTHER && !was_given(build, "-march=native"))
        g_string_append(flags, " -march=native");
    for (; wanted && *wanted; wanted++) {
        if (!build_has(build, *wanted))
            g_string_append_printf(flags, " %s", *wanted);
    }
    return g_strchug(g_string_free(flags, false));
}

char *build_sentence(char *flags)
{
    char *sentence = *flags ? g_strdup_printf(" Build with %s.", flags) : g_strdup("");
    g_free(flags);
    return sentence;
}
