#include "analysis/view/own_code.h"

#include "analysis/view/ownership.h"
#include "analysis/view/view.h"
#include "support/array.h"

static bool is_installed(const char *path)
{
    return path && (g_str_has_prefix(path, "/usr/") || g_str_has_prefix(path, "/lib"));
}

bool is_own_function(const struct profile *profile, uint32_t function)
{
    const struct function *subject = &profile->functions[function];
    const struct module *module =
        subject->module == NO_ID ? NULL : &profile->modules[subject->module];
    return is_own_module(profile, subject->module) &&
           !is_installed(profile_file_path(profile, subject->file)) &&
           (!module || module->kind == MODULE_PROGRAM || !is_installed(module->path));
}

static bool climb_inlined_calls(const struct profile *profile, uint32_t location,
                                struct own_call *call)
{
    for (; location != NO_ID; location = profile->locations[location].inlined_at) {
        if (is_own_location(profile, location)) {
            call->location = location;
            return true;
        }
        call->callee = profile->locations[location].function;
    }
    return false;
}

struct own_call own_call_of_location(const struct profile *profile, uint32_t location)
{
    struct own_call call = {NO_ID, NO_ID};
    climb_inlined_calls(profile, location, &call);
    return call;
}

struct own_call own_call_of_node(const struct profile *profile, uint32_t node)
{
    struct own_call call = {NO_ID, NO_ID};
    while (node != NO_ID && !climb_inlined_calls(profile, profile->nodes[node].location, &call))
        node = profile->nodes[node].parent;
    return call;
}

uint32_t *view_own_frames(const struct view *view)
{
    uint32_t *owners = id_array_create(view->frame_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        if (is_own_function(view->profile, frame->function))
            owners[id] = id;
        else if (frame->parent != NO_ID)
            owners[id] = owners[frame->parent];
    }
    return owners;
}
