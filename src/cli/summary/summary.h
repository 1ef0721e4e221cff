/* What happens when a run has ended: its names are saved with it, and a short summary goes to
 * standard error. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool summarize_run(const char *profile_path, bool print, GError **error);
