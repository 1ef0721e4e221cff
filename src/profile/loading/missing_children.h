/* The sampler does not follow a child that bypassed fork and exec. But the kernel adds every
 * child's processor time to its parent's account, so the profile can tell that some is missing. */
#pragma once

#include "profile/profile.h"

/* In nanoseconds: that of all the descendants that were waited for. */
void note_children_time(struct profile *profile, uint32_t process, uint64_t time);

/* For the processes from `first` on, which are those of one run. */
void warn_of_missing_children(struct profile *profile, uint32_t first);
