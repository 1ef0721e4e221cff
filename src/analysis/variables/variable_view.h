/* A view whose misses are divided by variable, for KEY_VARIABLE. Each of its frames is one
 * variable's share in a frame of the original, and none has a parent. */
#pragma once

#include "analysis/variables/variables.h"
#include "analysis/view/view.h"

/* The metric to take if none is named. */
#define METRIC_FOR_VARIABLES "L1m"

struct variable_view {
    struct view view;
    const struct view *original;
    struct variables variables;
    uint32_t *original_frames; /* These two are by frame. */
    uint32_t *frame_variables;
    struct costs costs;
};

/* Fails, with the remedy, unless the profile has misses by owner. */
bool check_has_variables(const struct profile *profile, GError **error);

/* Those must have been wanted. Fails unless `original` measures misses. It must outlive the result.
 */
struct variable_view *variable_view_create(const struct view *original, GError **error);
void variable_view_destroy(struct variable_view *split);
DEFINE_CLEANUP(variable_view, variable_view_destroy)

/* For a view that is broken down by KEY_VARIABLE. */
static inline const struct variable_view *variable_view_of(const struct view *view)
{
    return (const struct variable_view *)view;
}

/* For any view. */
static inline const struct view *undivided_view(const struct view *view)
{
    return view->is_by_variable ? variable_view_of(view)->original : view;
}

static inline const struct variable *frame_variable(const struct view *view, uint32_t frame)
{
    const struct variable_view *split = variable_view_of(view);
    return &split->variables.variables[split->frame_variables[frame]];
}
