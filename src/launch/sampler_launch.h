/* Gets the sampler into a program, by preloading it. */
#pragma once

#include <stdint.h>

#include "launch/launch_plan.h"
#include "recording/sampler_protocol.h"

enum {
    HIGHEST_RATE = 20000,
};

/* They are also the options of `record` that ask for them. */
extern const char *const hook_library_names[HOOK_LIBRARY_COUNT];

/* All that can be checked before the profile is made. `rate` may be 0, and `event` NULL.
 * `hooks` has a bit for each hook library to load. */
bool sampler_launch_prepare(struct launch_plan *plan, uint64_t rate, const char *event,
                            unsigned hooks, GError **error);

/* `watcher` and `keeper` are the names of their sockets, or NULL. */
void sampler_launch_direct(struct launch_plan *plan, const struct directions *directions,
                           const char *watcher);

/* For a launcher that a sampled script starts: its ranks get a sampler of their own. */
void sampler_launch_withdraw(struct launch_plan *plan);
