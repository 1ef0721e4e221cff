#include "analysis/view/counted_regions.h"

#include "support/array.h"
#include "support/grouping.h"

#define UNREACHED (NO_ID - 2)

static bool is_body(const struct view *view, uint32_t function)
{
    return view->profile->functions[function].flags & FUNCTION_OPENMP_BODY;
}

/* Paths start at bodies, and at whatever is called only from its own cycle. */
static uint32_t *starting_regions(const struct view *view)
{
    uint32_t count = view->profile->function_count;
    g_autofree bool *is_called = g_new0(bool, view->component_count + 1);
    for (const struct call *call = view->calls; call < view->calls + view->call_count; call++)
        is_called[view->function_components[call->callee]] |= !view_call_is_recursive(view, call);
    uint32_t *regions = id_array_create(count);
    for (uint32_t function = 0; function < count; function++) {
        if (is_body(view, function))
            regions[function] = function;
        else if (view->call_count == 0)
            regions[function] = REGION_UNKNOWN;
        else if (is_called[view->function_components[function]])
            regions[function] = UNREACHED;
    }
    return regions;
}

static struct grouping calls_by_caller(const struct view *view)
{
    g_autofree uint32_t *callers = id_array_create(view->call_count);
    for (uint32_t call = 0; call < view->call_count; call++)
        callers[call] = view->calls[call].caller;
    return grouping_create(callers, view->call_count, view->profile->function_count);
}

static void spread_along_calls(const struct view *view, uint32_t *regions)
{
    struct grouping calls = calls_by_caller(view);
    /* A function's region changes at most twice, which bounds the work. */
    g_autofree uint32_t *changed = NULL;
    uint32_t changed_count = 0;
    for (uint32_t function = 0; function < view->profile->function_count; function++) {
        if (regions[function] != UNREACHED)
            array_append(changed, changed_count, function);
    }
    for (uint32_t next = 0; next < changed_count; next++) {
        uint32_t caller = changed[next];
        for_each_member (call, calls, caller) {
            uint32_t callee = view->calls[*call].callee;
            if (is_body(view, callee) || regions[callee] == regions[caller] ||
                regions[callee] == REGION_UNKNOWN)
                continue;
            regions[callee] = regions[callee] == UNREACHED ? regions[caller] : REGION_UNKNOWN;
            array_append(changed, changed_count, callee);
        }
    }
    grouping_deinit(&calls);
}

uint32_t *regions_by_calls(const struct view *view)
{
    uint32_t *regions = starting_regions(view);
    spread_along_calls(view, regions);
    /* Calls of threads out of view can close a cycle that no path leads into. */
    for (uint32_t function = 0; function < view->profile->function_count; function++) {
        if (regions[function] == UNREACHED)
            regions[function] = REGION_UNKNOWN;
    }
    spread_along_calls(view, regions);
    return regions;
}
