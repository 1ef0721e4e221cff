/* Who built a piece of code and how, and what to tell that compiler. */
#pragma once

#include "analysis/loops/diagnosis.h"

enum family {
    FAMILY_GCC,
    FAMILY_LLVM,
    FAMILY_INTEL,
    FAMILY_OTHER,
};

struct build {
    enum family family;
    const char *flags; /* As the debug information has them, or NULL. Only GCC's has by default. */
    bool is_fortran;
};

struct build build_of(const struct profile *profile, uint32_t location);

/* The last flag that starts with `prefix`, or NULL. The caller frees it. */
char *build_flag(const struct build *build, const char *prefix);

/* Whether it is among the flags, follows from one of them, or is the compiler's default. */
bool build_has(const struct build *build, const char *flag);

/* Whether the flags are known, or else the machine code can show what they lack. */
static inline bool can_tell_flags(const struct build *build)
{
    return build->family == FAMILY_GCC ? build->flags != NULL : build->family != FAMILY_OTHER;
}

/* Whether the flags show that the compiler passed over all but the easiest loops. */
bool is_vectoriser_off(const struct build *build);

/* What the build lacks to vectorise a loop at the processor's width, and then those of `wanted`
 * that it lacks: "-O3 -march=native". Empty if nothing. `wanted` ends with NULL, and should hold
 * only what the code shows to be missing, as the flags may be unknown. The caller frees it. */
char *missing_flags(const struct profile *profile, const struct build *build,
                    const struct diagnosis *diagnosis, const char *const *wanted);

/* " Build with FLAGS.", or nothing for no flags. Takes over `flags`. */
char *build_sentence(char *flags);
