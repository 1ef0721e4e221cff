/* The frames by which the system reaches the user's main program, or a thread's function. */
#pragma once

#include "analysis/view/view.h"

/* A flag per frame. The parent of such a frame is one too. */
bool *find_start_up_frames(const struct view *view);
