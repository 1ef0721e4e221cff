/* Refuses by name what a profile from `merge --summary` no longer holds. */
#pragma once

#include "cli/reading/reading.h"

/* Once the metric and the threads are selected. */
bool check_summary_limits(const struct reading *reading, const struct arguments *arguments,
                          GError **error);
