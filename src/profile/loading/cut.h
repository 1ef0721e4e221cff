/* Fits the cut that was asked for to what the profiles can give. */
#pragma once

#include "profile/profile.h"

/* Loads nothing from a path that is of no kind that tells time. */
typedef bool timed_loader(struct profile *survey, const char *path, GError **error);

/* Before loading. Moves the window's ends to the nearest edges of the widest slices, so that every
 * process keeps the same time, and chooses the width of at most `rows` rows of time. It takes a
 * quick look at all `paths` for that, which include those of any profile to compare with. */
bool cut_prepare(struct profile *profile, const char *const *paths, uint32_t rows,
                 timed_loader *load, GError **error);

/* After loading: fails if a phase is unknown, or the cut keeps nothing. */
bool cut_check(const struct profile *profile, GError **error);
