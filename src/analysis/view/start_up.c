#include "analysis/view/start_up.h"

#include <string.h>

#include "analysis/view/own_code.h"
#include "support/prefixes.h"
#include "symbols/statement.h"

/* A Fortran compiler writes a C function main, which calls the program. */
static bool is_fortran_entry(const struct view *view, uint32_t id)
{
    static const char *const programs[] = {"MAIN_", "_QQmain", NULL};
    const struct profile *profile = view->profile;
    const struct frame *frame = &view->frames[id];
    const struct function *function = &profile->functions[frame->function];
    if (strcmp(function->name, "main") != 0 || frame->end == id + 1)
        return false;
    const struct function *callee = &profile->functions[view->frames[id + 1].function];
    /* The program itself may be called main. */
    bool is_program = function->symbol && strcmp(function->symbol, "main") != 0;
    return (callee->symbol && has_any_prefix(callee->symbol, programs)) ||
           (!is_program && !view_frame_is_inlined(view, id) &&
            is_fortran_file(profile_file_path(profile, function->file)));
}

bool *find_start_up_frames(const struct view *view)
{
    const struct profile *profile = view->profile;
    const bool *own = own_functions(profile);
    bool *is_start_up = g_new0(bool, view->frame_count + 1);
    /* First: whether own code is below it. */
    for (uint32_t id = view->frame_count; id-- > 0;) {
        const struct frame *frame = &view->frames[id];
        if (frame->parent != NO_ID)
            is_start_up[frame->parent] |= is_start_up[id] || own[frame->function];
    }
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        is_start_up[id] = is_start_up[id] &&
                          (frame->parent == NO_ID || is_start_up[frame->parent]) &&
                          !(profile->functions[frame->function].flags & FUNCTION_MARKER) &&
                          (!own[frame->function] || is_fortran_entry(view, id));
    }
    return is_start_up;
}
