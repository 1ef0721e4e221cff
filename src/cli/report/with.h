/* `sonde report --with`: times and counts side by side, and the rates between them. */
#pragma once

#include "analysis/breakdown/keys.h"
#include "cli/reading/reading.h"

/* Opens the profile that --with names, and prints the whole report. */
bool report_with(const struct reading *reading, const struct arguments *arguments,
                 const struct key_list *keys, GError **error);
