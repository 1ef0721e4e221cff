#include "cli/reading/remarks.h"

#include "analysis/view/layers.h"
#include "analysis/view/own_code.h"
#include "cli/reading/captions.h"
#include "profile/loading/load_mpi.h"

static const double least_share = 0.15;

void remark_on_mpi_library(const struct reading *reading)
{
    const struct view *view = reading->view;
    const struct profile *profile = reading->profile;
    if (!reading_is_text(reading) || !view->measure.is_sampled || !profile_mpi(profile))
        return;
    g_autofree struct cost *costs = g_new0(struct cost, profile->module_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        uint32_t module = profile->functions[view->frames[id].function].module;
        if (module != NO_ID)
            cost_add(&costs[module], view->frames[id].self);
    }
    struct cost inside = {0};
    for (uint32_t module = 0; module < profile->module_count; module++) {
        if (is_mpi_module(profile, module))
            cost_add(&inside, costs[module]);
    }
    if (cost_share(inside, view->total) >= least_share)
        reading_print_remark(
            reading,
            "%s is inside the MPI library, which waits by spinning; sonde mpi shows for what.",
            format_share(cost_share(inside, view->total)).text);
}

void remark_on_missing_lines(const struct reading *reading, uint32_t function)
{
    const struct profile *profile = reading->profile;
    const struct function *subject = &profile->functions[function];
    const char *module = profile_module_name(profile, subject->module);
    if (subject->flags & FUNCTION_MARKER)
        reading_print_remark(reading,
                             "%s stands for no code, so it has no lines; sonde tree shows where "
                             "it arises.",
                             subject->name);
    else if (g_strcmp0(profile->engine, ENGINE_FOLDED) == 0)
        reading_print_remark(reading,
                             "The file has no lines for this. For some: sonde record PROGRAM");
    else if (module && !module_has_own_code(profile, subject->module))
        reading_print_remark(reading,
                             "%s is a library without lines. For the lines that lead "
                             "there, see: sonde callers FUNCTION",
                             module);
    /* Where the binary could not be read, a warning says so, and a rebuild would only do harm. */
    else if (!module || !profile->modules[subject->module].is_unreadable)
        reading_print_remark(reading, "There are no source lines for this: %s needs -g for them.",
                             module ? module : "the program");
}
