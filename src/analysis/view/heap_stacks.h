/* The stacks of the heap, as a view sees them. */
#pragma once

#include "analysis/view/view.h"
#include "profile/loading/load_memory.h"

static inline bool view_keeps_heap_stack(const struct view *view, const struct heap_stack *stack)
{
    view = view_whole(view);
    return view->threads[stack->thread] && view_in_focus(view, view->item_frames[stack->node]);
}

/* NULL unless the view's measure rests on a sample of the heap's blocks that leaves it in doubt. */
char *heap_warning(const struct view *view);
