/* One frame of a folded stack, with what tools add to its name: "f (a.py:3)", "read_[k]". */
#pragma once

#include "profile/profile.h"

/* Gives its location. */
uint32_t folded_frame_read(struct profile *profile, const char *text);

void folded_frame_write(const struct profile *profile, uint32_t location, GString *out);
