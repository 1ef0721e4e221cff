/* Which processes did the work. */
#pragma once

#include "profile/profile.h"

/* By process, in the first metric: an idle process has as much wall time as any other. */
uint64_t *work_by_process(const struct profile *profile);

/* That of the busiest process, not of the script or launcher that started it. NULL if unknown. */
const char *main_executable(const struct profile *profile);
