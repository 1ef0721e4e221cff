/* Who built a piece of code and how, and what to tell that compiler. */
#pragma once

#include "profile/profile.h"

struct compiler {
    const char *mark; /* A word of its name for itself. */
    const char *name;
    const char *vector_flags;       /* Vectorise loops. */
    const char *vector_maths_flags; /* Also those that call maths functions. */
    const char *report_flag;        /* Say why a loop was not vectorised. */
};

struct build {
    const struct compiler *compiler; /* GCC's flags under no name where it is unknown. */
    const char *flags;               /* As the debug information has them, or NULL. */
    bool is_fortran;
};

struct build build_of(const struct profile *profile, uint32_t location);

/* The last flag that starts with `prefix`, or NULL. The caller frees it. */
char *build_flag(const struct build *build, const char *prefix);

bool allows_fast_maths(const struct build *build);
