/* `sonde record mpirun ./model`. The launcher runs as it is, and the relay (src/relay) puts the
 * same sonde command before each rank, wherever that starts. Those commands are guests in the
 * profile: the one around the launcher makes it and finishes it. */
#pragma once

#include "cli/record/launch_plan.h"

/* Before there is a profile. */
bool relay_prepare(struct launch_plan *plan, GError **error);
bool relay_direct(struct launch_plan *plan, const char *profile, GError **error);
/* After the launcher has ended. Fails if no rank was recorded. */
bool relay_finish(const char *profile, GError **error);

/* In a guest, returns the profile's path and takes the relay out of the plan; else NULL. */
char *relay_arrive(struct launch_plan *plan);
