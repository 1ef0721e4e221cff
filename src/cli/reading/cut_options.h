/* --phase, --from and --to, and the keys of --by that split the run. */
#pragma once

#include "cli/command_line/command.h"
#include "profile/profile.h"

bool cut_from_arguments(struct run_cut *cut, const struct arguments *arguments, GError **error);

/* export has a --to of its own, for the format. A value that begins like a number is a time. */
bool is_time_value(const char *text);
