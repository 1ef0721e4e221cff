/* A profile seen through one selection: a measure, some threads, a focus, with or without inlining.
 * Every analysis starts from a view. It borrows the profile, whose tree must have been built.
 *
 * `frames` is the tree of calling contexts. Where that tree is an estimate, the costs of functions,
 * lines and direct calls are still known from the edges. A *flat* view gives those: each root is a
 * place in a real function, with the code inlined there below it, and `calls` join the roots. */
#pragma once

#include "analysis/view/frames.h"

struct selection {
    const char *metric;      /* NULL for the default. */
    const bool *threads;     /* By thread id; NULL for all. */
    const bool *focus;       /* By function id: keep only cost at or below these. NULL for all. */
    const bool *focus_lines; /* By location id: and at or below these. Only with `focus`. */
    bool only_own;           /* Charge other code to the nearest own frame above it. */
    bool without_inlining;   /* Charge inlined code to the function that holds it. */
    bool with_loops;         /* Give each loop a frame, around those of its code; for KEY_LOOP. */
};

/* One per edge, in a flat view. */
struct call {
    uint32_t site;   /* A frame. */
    uint32_t caller; /* The real function that holds the site. */
    uint32_t callee; /* The real function that was entered. */
    uint64_t count;
    struct cost inclusive; /* Inside a component, nested calls count more than once. */
};

/* Real functions of a counted profile that can all reach each other; most are alone.
 * A component calls only those with smaller ids. */
struct component {
    uint32_t size;
    struct cost inclusive; /* In a flat view. */
};

struct view {
    const struct profile *profile;
    struct measure measure;
    bool without_inlining;
    bool knows_inclusive; /* False where there are only self costs, as in Cachegrind's files. */
    bool is_by_variable;  /* It is the start of a struct variable_view. */
    bool is_estimate;     /* What the focus keeps follows from an estimated tree. */
    struct cost total;
    struct cost unfocused_total;
    double sample_weight; /* Of the sample that a unit of cost is in, on average. */
    bool *threads;        /* By thread id: whether it is selected. */

    const struct costs *costs; /* The self costs. */
    struct frame *frames;
    uint32_t frame_count;
    uint32_t *item_frames; /* The frame of each item of `costs`. */
    bool *in_focus;        /* By frame; NULL without a focus. */
    uint64_t *frame_calls; /* By frame; NULL unless it is a tree of counts. */

    struct loops *loops;   /* These two are NULL unless the selection is with loops. */
    uint32_t *frame_loops; /* By frame: the loop that it stands for, or NO_ID if it is code. */

    /* Executions and jumps are counted by pool and location, so a selection may keep a part. */
    bool *pools;             /* By thread id: whether some of its pool is selected. */
    float *location_shares;  /* These two are NULL if it keeps all. */
    bool *is_function_split; /* By real function: only some of its contexts are kept. */

    /* These two are NULL unless this view charges all cost to own code; see own_frames.h. */
    struct view *whole;
    uint32_t *frame_callees; /* By frame: the function that it is charged for, or NO_ID. */

    struct view *flat;  /* Beside an estimated tree without a focus; else NULL. */
    struct call *calls; /* By edge id; NULL unless this view is flat. */
    uint32_t call_count;
    struct component *components; /* These are NULL if sampled. */
    uint32_t component_count;
    uint32_t *function_components;
};

/* Flat if the profile is counted and has no tree. */
struct view *view_create(const struct profile *profile, const struct selection *selection,
                         GError **error);
void view_destroy(struct view *view);
DEFINE_CLEANUP(view, view_destroy)

/* The one to ask for the costs of functions, lines and direct calls. */
static inline const struct view *view_as_recorded(const struct view *view)
{
    return view->flat ?: view;
}

/* The same selection with the frames of libraries, whether or not `view` has them. */
static inline const struct view *view_whole(const struct view *view)
{
    return view->whole ?: view;
}

static inline bool view_frame_is_loop(const struct view *view, uint32_t frame)
{
    return view->frame_loops && view->frame_loops[frame] != NO_ID;
}

static inline bool view_in_focus(const struct view *view, uint32_t frame)
{
    return !view->in_focus || view->in_focus[frame];
}

/* These take a row of `costs`. */
static inline uint32_t view_row_frame(const struct view *view, size_t row)
{
    return view->item_frames[view->costs->items[row]];
}

/* The instruction itself, whichever frame pays for it. */
static inline uint32_t view_row_location(const struct view *view, size_t row)
{
    uint32_t item = view->costs->items[row];
    return view->costs == &view->profile->self_costs ? item : view->profile->nodes[item].location;
}

static inline bool view_keeps_row(const struct view *view, size_t row)
{
    return view->threads[view->costs->threads[row]] &&
           (!view->in_focus || view->in_focus[view_row_frame(view, row)]);
}

/* Zero for a row that the view leaves out. */
static inline struct cost view_row_cost(const struct view *view, size_t row)
{
    return view_keeps_row(view, row) ? measure_row(&view->measure, view->costs, row)
                                     : (struct cost){0};
}

/* For loops over the rows, whose frames lie all over memory in a large profile: gives the frame of
 * a row a little further on, to prefetch what the loop will need for it. */
static inline uint32_t view_upcoming_frame(const struct view *view, size_t row)
{
    enum {
        LEAD = 12
    };
    size_t last = view->costs->count - 1;
    __builtin_prefetch(&view->item_frames[view->costs->items[MIN(row + 2 * LEAD, last)]]);
    return view_row_frame(view, MIN(row + LEAD, last));
}

static inline double view_location_share(const struct view *view, uint32_t location)
{
    return view->location_shares ? view->location_shares[location] : 1;
}

/* What the view keeps of the executions or jumps that a pool had at a location. */
static inline uint64_t view_kept_count(const struct view *view, uint32_t pool, uint32_t location,
                                       uint64_t count)
{
    return view->pools[pool] ? scaled_count(count, view_location_share(view, location)) : 0;
}

/* Whether the view's costs of this real function's lines and inlined calls are estimates. */
static inline bool view_estimates_lines(const struct view *view, uint32_t function)
{
    return view->is_function_split && view->is_function_split[function] &&
           (view->profile->functions[function].flags &
            (FUNCTION_ESTIMATED_LINES | FUNCTION_ESTIMATED_SELF));
}

static inline const struct location *view_location(const struct view *view, uint32_t frame)
{
    return &view->profile->locations[view->frames[frame].location];
}

static inline bool view_frame_is_inlined(const struct view *view, uint32_t frame)
{
    return view_location(view, frame)->inlined_at != NO_ID && view->frames[frame].parent != NO_ID;
}

/* Whether the frame's cost is that of other code, charged to its line. */
static inline bool view_frame_is_charged(const struct view *view, uint32_t frame)
{
    return view->frame_callees && view->frame_callees[frame] != NO_ID;
}

static inline bool view_call_is_recursive(const struct view *view, const struct call *call)
{
    return view->function_components[call->caller] == view->function_components[call->callee];
}

/* False where only self costs were recorded. */
bool metric_has_inclusive_costs(const struct profile *profile, uint32_t metric);

/* The total of any measure over the view's threads, whatever its focus. */
struct cost view_measure_total(const struct view *view, const struct measure *measure);

/* The `sample_weight` of any measure, given its total. */
double view_sample_weight(const struct view *view, const struct measure *measure,
                          struct cost total);

/* By frame: the nearest frame of own code at or above it, or NO_ID. */
uint32_t *view_own_frames(const struct view *view);

/* Given an id below `id_count` (or NO_ID) for each frame, says for each frame whether no ancestor
 * has its id. Summing over only those is what keeps recursion from counting twice. */
bool *view_outermost_frames(const struct view *view, const uint32_t *ids, uint32_t id_count);
