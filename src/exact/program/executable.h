/* Decides what an exec would run, as the kernel does, while it can still fail. */
#pragma once

#include "base/arena.h"

struct executable {
    int descriptor;         /* Of the ELF file, or negative. The caller closes it. */
    const char **arguments; /* With the interpreters of `#!` lines in front. */
    const char *obstacle;   /* Why only the kernel can run it; else NULL. */
};

/* Returns 0, or the -errno that exec would give. */
long executable_open(struct executable *executable, const char *path, const char **arguments,
                     struct arena *scratch);
