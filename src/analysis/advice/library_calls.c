#include "analysis/advice/library_calls.h"

#include "analysis/view/own_code.h"
#include "profile/line_key.h"

enum {
    MANY_CALLS = 1000
};

static void add_blamed(GArray *calls, const struct view *view, struct library_call call,
                       enum layer looks_through)
{
    if (call.cost.amount == 0 && call.calls == 0)
        return;
    uint32_t passed_module = NO_ID;
    for (uint32_t frame = call.site; frame != NO_ID; frame = view->frames[frame].parent) {
        call.blamed = view->frames[frame].location;
        uint32_t module = view_location(view, frame)->module;
        enum layer layer = location_layer(view->profile, call.blamed);
        /* What a library does in its own file is its own affair, unlike its templates. */
        if (layer > looks_through || (passed_module != NO_ID && passed_module != module))
            return;
        if (is_own_location(view->profile, call.blamed)) {
            call.variant = call.callee;
            call.largest_part = call.cost.amount;
            g_array_append_val(calls, call);
            return;
        }
        passed_module = layer == LAYER_APPLICATION ? module : passed_module;
    }
}

GArray *find_library_calls(const struct advisor *advisor, bool (*is_wanted)(const char *name),
                           enum layer looks_through)
{
    const struct view *view = advisor->view;
    g_autofree bool *wanted = g_new(bool, advisor->profile->function_count + 1);
    bool wants_any = false;
    for (uint32_t id = 0; id < advisor->profile->function_count; id++)
        wants_any |= wanted[id] =
            advisor->is_notable[id] && is_wanted(advisor->profile->functions[id].name);
    GArray *calls = g_array_new(false, false, sizeof(struct library_call));
    for (uint32_t id = 0; wants_any && id < view->frame_count;) {
        const struct frame *frame = &view->frames[id];
        bool is_call = wanted[frame->function] && view_location(view, id)->inlined_at == NO_ID;
        if (is_call)
            add_blamed(
                calls, view,
                (struct library_call){.site = frame->parent,
                                      .callee = frame->function,
                                      .cost = frame->inclusive,
                                      .calls = view->frame_calls ? view->frame_calls[id] : 0},
                looks_through);
        id = is_call ? frame->end : id + 1;
    }
    group_library_calls(advisor, calls, BY_INSTRUCTION);
    return calls;
}

static uint64_t group_key(const struct view *view, const struct library_call *call,
                          enum call_grouping grouping, struct id_map *places)
{
    const struct location *blamed = &view->profile->locations[call->blamed];
    if (grouping == BY_FUNCTION)
        return blamed->function;
    uint64_t place = grouping == BY_LINE ? line_key(view->profile, call->blamed)
                                         : id_pair(call->blamed, view->frames[call->site].location);
    return id_pair(id_map_intern(places, place, places->count), call->variant);
}

void group_library_calls(const struct advisor *advisor, GArray *calls, enum call_grouping grouping)
{
    struct id_map places = {0}, groups = {0};
    unsigned count = 0;
    for (unsigned index = 0; index < calls->len; index++) {
        struct library_call call = *library_call_at(calls, index);
        if (call.cost.amount == 0 && call.calls == 0)
            continue;
        uint32_t group =
            id_map_intern(&groups, group_key(advisor->view, &call, grouping, &places), count);
        struct library_call *sum = library_call_at(calls, MIN(group, count));
        struct library_call other = group < count ? *sum : (struct library_call){0};
        count += group >= count;
        *sum = call.largest_part >= other.largest_part ? call : other;
        sum->cost = call.cost;
        cost_add(&sum->cost, other.cost);
        sum->calls = call.calls + other.calls;
    }
    g_array_set_size(calls, count);
    id_map_deinit(&places);
    id_map_deinit(&groups);
}

bool is_below_loop(const struct advisor *advisor, uint32_t frame)
{
    for (; frame != NO_ID; frame = advisor->view->frames[frame].parent) {
        const struct location *location = view_location(advisor->view, frame);
        if (loops_at(advisor->hot->loops, location->module, location->address) != NO_ID)
            return true;
    }
    return false;
}

bool is_repeated(const struct advisor *advisor, const struct library_call *call)
{
    return advisor->view->frame_calls ? call->calls >= MANY_CALLS
                                      : is_below_loop(advisor, call->site);
}

char *describe_calls(const struct advisor *advisor, const struct library_call *call,
                     const char *callee)
{
    return g_strdup_printf("%s%s to %s take %s", call->calls ? format_count(call->calls).text : "",
                           call->calls ? " calls" : "Calls", callee,
                           describe_cost(advisor, call->cost).text);
}

struct finding finding_at_call(const struct advisor *advisor, const struct library_call *call)
{
    struct finding finding = finding_at(advisor, call->blamed);
    finding.cost = call->cost;
    return finding;
}
