/* Chooses the ranks that a summary keeps in full. Each is the first or the most of something, so
 * choosing among the ranks that parts of a job have kept gives the choice for the whole. */
#pragma once

#include "profile/profile.h"

/* By index into the summary's `files`: whether it is kept. */
bool *choose_telling_files(const struct profile *profile);
