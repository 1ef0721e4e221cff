/* How far a profile's numbers can be trusted. */
#pragma once

#include "analysis/view/run_facts.h"
#include "analysis/view/view.h"

/* Of the profile's own. */
enum {
    WARNINGS_SHOWN = 8
};

/* Sentences that a reader of this view must see, the profile's own warnings among them. */
GPtrArray *view_warnings(const struct view *view);

/* A sentence saying that -g would give lines, or NULL if the costly code has them. */
char *missing_lines_hint(const struct view *view);

/* Of a view with loops: the share of its cost in code that was not at hand. */
double share_unsearched_for_loops(const struct view *view);
