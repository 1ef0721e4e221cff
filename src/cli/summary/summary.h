/* What happens when a run has ended: its names are saved with it, and a short summary goes to
 * standard error. */
#pragma once

#include "profile/profile.h"

/* Loads a profile that this command has written, and saves its names. NULL on failure. It leaves
 * out all that only a summary would show, unless `is_for_summary`. */
struct profile *name_run(const char *path, bool is_for_summary, GError **error);

bool print_summary(struct profile *profile, GError **error);
