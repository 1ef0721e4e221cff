/* Gives each thread's blocked time its stacks and periods. */
#pragma once

#include "profile/loading/image.h"

/* After all other rows. `rows` has a struct sample_row for each place that the watcher saw. */
void place_blocked_time(struct image *image, GArray *rows);
