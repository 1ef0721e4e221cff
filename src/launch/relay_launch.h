/* `sonde record mpirun ./model`. The launcher runs as it is, and the relay (src/relay) puts the
 * same sonde command before each rank, wherever that starts. Those commands are guests in the
 * profile: the one around the launcher makes it and finishes it.
 * In `sonde record ./job.sh` the engine puts a guest before each launcher, which prepares it alike
 * and then becomes it. */
#pragma once

#include "launch/launch_plan.h"

/* Lets guests into the profile. They get this command's words, without the last `word_count`. */
bool relay_open(const char *profile, unsigned word_count, GError **error);
void relay_close(const char *profile);

/* For a plan that runs a launcher. All that can fail comes first, before there is a profile.
 * `inside_option` is as for program_check_option. */
bool relay_prepare(struct launch_plan *plan, const char *inside_option, GError **error);
void relay_direct(struct launch_plan *plan, const char *profile);
/* After the launcher has ended. Fails if no rank was recorded. */
bool relay_check_ranks(const char *profile, GError **error);

/* In a guest, returns the profile's path and takes the relay out of the plan; else NULL. */
char *relay_arrive(struct launch_plan *plan);
