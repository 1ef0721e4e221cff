/* Finds the most that this machine can compute and move, in about a second and a half. */
#pragma once

#include "profile/ceilings.h"

/* For as many threads as were busy at once on this host in `profile`, and saves them in its folder.
 */
bool measure_ceilings(const struct profile *profile, GError **error);
