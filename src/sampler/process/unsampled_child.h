/* Sees to programs that the sampler cannot get into. `sonde record` samples a static one from
 * outside, and the rest are warned of. A child of vfork or posix_spawn has no file of its own for
 * that, so the warning goes to its parent's. */
#pragma once

#include "recording/samplable.h"

struct unsampled_warning {
    char text[288];
};

struct unsampled_warning unsampled_warning_for(const char *path);

/* Before an exec. Returns whether the program will be sampled from outside. A recorded process
 * leaves the warning to its handover. */
bool see_to_exec(struct program_name program);

/* In the parent, after posix_spawn has succeeded. `child` may have gone to another folder. */
void see_to_spawned(struct program_name program, int child);
