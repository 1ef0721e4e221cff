/* Divides the cost of an MPI call site or an OpenMP region among the user's lines that lead to it.
 * Those are the lines at which its contexts part, so a wrapper's own wrapper is passed. For a site
 * in a library, or with one context, they are the nearest own lines. */
#pragma once

#include "analysis/view/view.h"
#include "support/json.h"

struct caller {
    uint32_t location; /* NO_ID for contexts that have no such line. */
    uint64_t calls;
    uint64_t cost;
    uint64_t loss; /* Of a region: its waits and overhead. */
};

/* Costliest first. Free `items` with g_free. */
struct callers {
    struct caller *items;
    uint32_t count;
};

/* What one calling context adds to a site. */
struct site_context {
    uint32_t site;
    uint32_t frame; /* Of the site's place. */
    struct caller amounts;
};

/* By site. `own_frames` is as view_own_frames gives it. */
struct callers *find_callers(const struct view *view, const uint32_t *own_frames,
                             const struct site_context *contexts, uint32_t context_count,
                             uint32_t site_count);

/* Moves `frame` up to own code, if any leads there. Returns the function that this calls, or NO_ID
 * if it has not moved. */
uint32_t climb_to_own_code(const struct view *view, const uint32_t *own_frames, uint32_t *frame);

/* Text shows a few. Gives the one for `row`, where the last sums up the rest; false past the end.
 */
bool shown_caller(struct callers callers, uint32_t row, struct caller *caller);

/* Sets "function", "file" and "line". `location` may be NO_ID. */
void add_place_to_json(json_t *object, const struct profile *profile, uint32_t location);
