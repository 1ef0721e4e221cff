/* Lays out a view's forest of frames, without costs. Only view.c uses it. */
#pragma once

#include "analysis/view/view.h"

/* Fills in frames, frame_count and item_frames. */
void view_build_frames(struct view *view);
