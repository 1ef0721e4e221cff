#pragma once

#include "profile/profile.h"

/* The note that says what the profile lacks for having been sampled from outside, or NULL. */
const char *outside_note(const struct profile *profile);
