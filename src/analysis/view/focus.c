#include "analysis/view/focus.h"

#include <math.h>

#include "support/array.h"
#include "support/grouping.h"

enum {
    SWEEP_LIMIT = 1000
};

static const double negligible_share = 1e-9;

/* Edges do not say which caller a function's costs belong to, so they are shared out in proportion.
 * All arrays are by real function. */
struct spread {
    struct view *view;
    struct grouping calls, members; /* By component. */
    double *through;                /* Self cost and calls, nested ones as often as they nest. */
    double *entering;               /* What of that comes from the focus and another component. */
    double *returning;              /* Likewise, from its own component. */
    double *shares;
};

static double share_of_call(const struct spread *spread, const struct call *call)
{
    return MAX(spread->shares[call->caller], spread->view->weights[call->site]);
}

/* Such a call changes no share, but would slow the search for them. */
static bool is_idle(const struct view *view, const struct call *call)
{
    return call->caller == call->callee && view->weights[call->site] == 0;
}

static bool is_recursive_from_focus(const struct view *view, const struct call *call)
{
    return view_call_is_recursive(view, call) && view->weights[call->site] > 0;
}

/* Returns whether the shares have settled. */
static bool sweep_cycle(struct spread *spread, uint32_t component)
{
    const struct view *view = spread->view;
    for_each_member (id, spread->calls, component) {
        const struct call *call = &view->calls[*id];
        if (view_call_is_recursive(view, call) && !is_idle(view, call))
            spread->returning[call->callee] +=
                share_of_call(spread, call) * (double)call->inclusive.amount;
    }
    bool has_settled = true;
    for_each_member (function, spread->members, component) {
        double focused = spread->entering[*function] + spread->returning[*function];
        double share = MIN(focused / MAX(spread->through[*function], 1), 1);
        has_settled &= fabs(share - spread->shares[*function]) <= negligible_share * share;
        spread->shares[*function] = share;
        spread->returning[*function] = 0;
    }
    return has_settled;
}

/* Its members share alike, unless the focus is inside it. */
static void share_within(struct spread *spread, uint32_t component)
{
    struct view *view = spread->view;
    double entering = 0, whole = (double)view->components[component].inclusive.amount;
    for_each_member (function, spread->members, component)
        entering += spread->entering[*function];
    for_each_member (function, spread->members, component)
        spread->shares[*function] = whole > 0 ? entering / whole : 0;
    bool has_settled = true;
    for_each_member (id, spread->calls, component)
        has_settled &= !is_recursive_from_focus(view, &view->calls[*id]);
    for (unsigned sweeps = 0; !has_settled && sweeps < SWEEP_LIMIT; sweeps++)
        has_settled = sweep_cycle(spread, component);
}

static void share_out(struct spread *spread, const bool *focus)
{
    struct view *view = spread->view;
    for (uint32_t component = view->component_count; component-- > 0;) {
        share_within(spread, component);
        for_each_member (function, spread->members, component) {
            double *share = &spread->shares[*function];
            *share = focus[*function] || *share > 1 - negligible_share ? 1 : *share;
            view->is_estimate |= *share > 0 && *share < 1;
        }
        for_each_member (id, spread->calls, component) {
            const struct call *call = &view->calls[*id];
            if (!view_call_is_recursive(view, call))
                spread->entering[call->callee] +=
                    share_of_call(spread, call) * (double)call->inclusive.amount;
        }
    }
}

static void spread_along_calls(struct view *view, const bool *focus)
{
    uint32_t function_count = view->profile->function_count;
    g_autofree double *through = g_new0(double, function_count + 1);
    g_autofree double *entering = g_new0(double, function_count + 1);
    g_autofree double *returning = g_new0(double, function_count + 1);
    g_autofree double *shares = g_new0(double, function_count + 1);
    g_autofree uint32_t *callers = id_array_create(view->call_count);
    for (const struct frame *frame = view->frames; frame < view->frames + view->frame_count;
         frame++) {
        if (frame->parent == NO_ID)
            through[frame->function] += (double)frame->inclusive.amount;
    }
    for (uint32_t id = 0; id < view->call_count; id++) {
        const struct call *call = &view->calls[id];
        callers[id] = view->function_components[call->caller];
        if (view_call_is_recursive(view, call) && !is_idle(view, call))
            through[call->caller] += (double)call->inclusive.amount;
    }
    struct spread spread = {
        view,
        grouping_create(callers, view->call_count, view->component_count),
        grouping_create(view->function_components, function_count, view->component_count),
        through,
        entering,
        returning,
        shares};
    share_out(&spread, focus);
    grouping_deinit(&spread.calls);
    grouping_deinit(&spread.members);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        uint32_t function = profile_real_function(view->profile, view->frames[id].location);
        view->weights[id] = MAX(view->weights[id], (float)shares[function]);
    }
}

void view_weigh_frames(struct view *view, const bool *focus)
{
    view->weights = g_new0(float, view->frame_count + 1);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        view->weights[id] = focus[frame->function]   ? 1
                            : frame->parent != NO_ID ? view->weights[frame->parent]
                                                     : 0;
    }
    if (!view->has_stacks)
        spread_along_calls(view, focus);
}
