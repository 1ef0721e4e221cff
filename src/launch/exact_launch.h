/* The command line that runs a program under the exact engine. It needs no environment. */
#pragma once

#include "launch/launch_plan.h"
#include <stdbool.h>

/* `engine` is the path of sonde-exact and `folder` the profile's absolute path. `keeper` names
 * the keeper's socket, or is NULL. `settings` are
 * NAME=VALUE words from exact/runtime/settings.c, or NULL. The engine looks `program[0]` up in
 * PATH, and exits 126 or 127 with a message if it cannot be run. Free with g_strfreev. */
char **exact_command_line(const char *engine, const struct directions *directions,
                          const char *const *settings, const char *const *program);

/* After the run: the errno with which some process failed to write to the folder, or 0. */
int exact_write_failure(const char *folder);
