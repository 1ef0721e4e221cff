/* Keeps the sampler in the environment of the programs that this one starts, even if it was taken
 * out. What had to be put back is hidden again when the new program starts.
 * Allocates nothing, so it is safe after vfork. */
#pragma once

#include <stddef.h>

/* How many pointers' worth of memory environment_restore needs. `environment` may be NULL. */
size_t environment_room(char *const *environment);

/* Returns `environment` itself if it lacks nothing, and else a completed copy in `room`. */
char *const *environment_restore(char *const *environment, char **room);

void environment_hide_additions(char **environment);
