/* Finds the line of the user's code below which a function spends most of its self cost. */
#include "analysis/view/own_code.h"
#include "cli/output/cost_cells.h"
#include "cli/summary/parts.h"
#include "profile/line_key.h"
#include "support/array.h"
#include "support/short_names.h"

/* A call from the user's code, and the self cost that the function has below it. */
struct origin {
    uint32_t location;
    uint32_t callee;
    uint64_t amount;
};

/* An address, the function's own name or the inside of a system library tells the reader
 * nothing. */
static bool is_telling(const struct profile *profile, uint32_t location, uint32_t function)
{
    const struct location *call = &profile->locations[location];
    const struct function *caller = &profile->functions[call->function];
    bool has_own_name =
        !(caller->flags & FUNCTION_NAMELESS) && caller->name != profile->functions[function].name;
    return call->function != function && (call->line || has_own_name) &&
           is_own_location(profile, location);
}

/* Hands the function's self cost up each stack, to the first caller that is telling. */
static struct origin origin_in_stacks(const struct view *view, uint32_t function)
{
    g_autofree uint64_t *rising = g_new0(uint64_t, view->frame_count);
    g_autofree struct origin *origins = NULL;
    uint32_t count = 0;
    struct id_map calls = {0};
    struct origin costliest = {0};
    for (uint32_t id = view->frame_count; id-- > 0;) {
        const struct frame *frame = &view->frames[id];
        uint64_t amount = rising[id] + (frame->function == function ? frame->self.amount : 0);
        if (amount == 0 || frame->parent == NO_ID)
            continue;
        const struct frame *caller = &view->frames[frame->parent];
        if (!is_telling(view->profile, caller->location, function)) {
            rising[frame->parent] += amount;
            continue;
        }
        uint64_t key =
            identity_with_number(line_key(view->profile, caller->location), frame->function);
        uint32_t call = id_map_intern(&calls, key, count);
        if (call >= count)
            call =
                array_append(origins, count, (struct origin){caller->location, frame->function, 0});
        origins[call].amount += amount;
        if (origins[call].amount > costliest.amount)
            costliest = origins[call];
    }
    id_map_deinit(&calls);
    return costliest;
}

/* Also names the routine by which the call enters a library on its way to `function`. */
static char *name_origin(const struct profile *profile, struct origin origin, uint32_t function)
{
    const struct location *location = &profile->locations[origin.location];
    const struct function *entry = &profile->functions[origin.callee];
    g_autofree char *place = location->line
                                 ? describe_source(profile, location->file, location->line)
                                 : bare_function_name(profile->functions[location->function].name);
    if (entry->name == profile->functions[function].name || entry->flags & FUNCTION_NAMELESS)
        return g_steal_pointer(&place);
    g_autofree char *entry_name = bare_function_name(entry->name);
    return g_strdup_printf("%s %s %s", entry_name, location->line ? "at" : "in", place);
}

char *describe_mostly_under(const struct summary *summary, uint32_t function)
{
    struct origin origin = origin_in_stacks(summary->view, function);
    if (origin.amount == 0)
        return NULL;
    g_autofree char *name = name_origin(summary->view->profile, origin, function);
    double share = cost_share((struct cost){.amount = origin.amount},
                              summary->graph->functions[function].self);
    return share < 0.5 ? g_strdup_printf("%s (%.0f%%)", name, 100 * share) : g_steal_pointer(&name);
}
