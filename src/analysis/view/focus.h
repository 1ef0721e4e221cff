/* What part of each frame's cost lies at or below the functions in focus. Only view.c uses it. */
#pragma once

#include "analysis/view/view.h"

/* Sets the weights, and is_estimate, of a view whose costs are summed without a focus. */
void view_weigh_frames(struct view *view, const bool *focus);
