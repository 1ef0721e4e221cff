#include "analysis/view/quality.h"

#include <string.h>

#include "analysis/loops/loops.h"
#include "analysis/measure/burst_error.h"
#include "analysis/view/crowding.h"
#include "analysis/view/heap_stacks.h"
#include "analysis/view/missing_python.h"
#include "analysis/view/own_code.h"
#include "profile/busiest.h"
#include "profile/markers.h"
#include "support/array.h"
#include "support/units.h"

enum {
    FEW_SAMPLES = 100
};

static char *describe_process(const struct profile *profile, const struct process *process)
{
    if (process->rank != NO_ID && profile->world_size > 1)
        return g_strdup_printf("rank %u", process->rank);
    return process->executable ? g_path_get_basename(process->executable) : g_strdup("the program");
}

static char *describe_cut(const struct profile *profile, const struct process *process)
{
    g_autofree char *who = describe_process(profile, process);
    g_autofree char *how = describe_ending(process);
    struct number_text elapsed = format_nanoseconds(process_lifetime(process));
    if (process->ending == ENDING_NONE)
        return g_strdup_printf(
            "The run was cut short, or is still going: this is the first %s of %s.", elapsed.text,
            who);
    if (process->ending == ENDING_SIGNAL)
        return g_strdup_printf("The run was cut short: %s was %s after %s.", who, how,
                               elapsed.text);
    if (process->ending == ENDING_EXEC)
        return g_strdup_printf("What %s became by exec after %s is missing.", who, elapsed.text);
    return g_strdup_printf("The run may have been cut short: %s %s after %s.", who, how,
                           elapsed.text);
}

/* Helpers may come and go, but the model that a job script starts is no mere helper. */
static char *helper_warning(const struct view *view)
{
    const struct profile *profile = view->profile;
    g_autofree uint64_t *amounts = work_by_process(profile);
    uint64_t total = 0;
    for (uint32_t id = 0; id < profile->process_count; id++)
        total += amounts[id];
    for (uint32_t id = 0; id < profile->process_count; id++) {
        if (is_unfinished(&profile->processes[id]) && amounts[id] > total / 2)
            return describe_cut(profile, &profile->processes[id]);
    }
    return NULL;
}

static char *ending_warning(const struct view *view, const struct run_facts *facts)
{
    const struct profile *profile = view->profile;
    const struct process *process = facts->cut_short ?: facts->failed ?: facts->vanished;
    if (!process)
        return facts->processes > 1 ? helper_warning(view) : NULL;
    if (process->ending == ENDING_NONE && process->start == 0)
        return NULL;
    /* The profile's notes name all the ranks that died, and the first may be only a victim. */
    if (facts->cut_short && process->rank != NO_ID && profile->world_size > 1)
        return g_strdup_printf("The run was cut short after %s%s.",
                               format_nanoseconds(process_lifetime(process)).text,
                               process->ending == ENDING_NONE ? ", or is still going" : "");
    return describe_cut(profile, process);
}

/* With `callee`, only those that the marker leads to directly. */
static uint64_t samples_below(const struct view *view, enum marker root, const char *callee)
{
    uint64_t samples = 0;
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        const struct location *caller =
            frame->parent == NO_ID ? NULL : view_location(view, frame->parent);
        if (caller && caller->module == MARKER_MODULE && caller->address == root &&
            (!callee || strcmp(view->profile->functions[frame->function].name, callee) == 0))
            samples += frame->inclusive.basis;
    }
    return samples;
}

static void add_incomplete_warning(GPtrArray *warnings, const struct view *view,
                                   const struct run_facts *facts)
{
    /* A stack that was cut in main lacks nothing of the program's. */
    uint64_t harmless = samples_below(view, MARKER_CUT_STACK, "main");
    uint64_t incomplete = facts->samples - MIN(facts->samples, facts->complete_stacks + harmless);
    if (incomplete <= 1 || incomplete <= facts->samples / 100)
        return;
    bool are_cut = samples_below(view, MARKER_CUT_STACK, NULL) - harmless >
                   samples_below(view, MARKER_INCOMPLETE_STACK, NULL);
    const char *remedy =
        profile_is_own_sampling(view->profile)
            ? (are_cut ? " They were cut where the kernel's copy of 64 KB ends." : "")
        : are_cut ? " Let perf copy more, with --call-graph dwarf,65528."
                  : " perf needs --call-graph dwarf, or frame pointers in all code.";
    g_ptr_array_add(
        warnings,
        g_strdup_printf("%s of the stacks are incomplete, so their outer callers lack that "
                        "cost.%s See: sonde callees '%s'",
                        format_share((double)incomplete / (double)facts->samples).text, remedy,
                        marker_name(are_cut ? MARKER_CUT_STACK : MARKER_INCOMPLETE_STACK)));
}

static void add_sampling_warnings(GPtrArray *warnings, const struct view *view,
                                  const struct run_facts *facts)
{
    uint64_t samples = view->total.basis;
    if (samples < FEW_SAMPLES) {
        g_ptr_array_add(warnings, g_strdup_printf("Too few samples (%u) to trust the shares. Run "
                                                  "longer, %s.",
                                                  (unsigned)samples,
                                                  profile_is_own_sampling(view->profile)
                                                      ? "raise --rate, or count with --exact"
                                                      : "or raise perf's -F"));
    }
    if (facts->lost_samples > 0 && profile_is_cut(view->profile)) {
        g_ptr_array_add(warnings, g_strdup_printf("The whole run lost %s sample%s.",
                                                  format_count(facts->lost_samples).text,
                                                  plural(facts->lost_samples)));
    } else if (facts->lost_samples > 0) {
        double share = (double)facts->lost_samples / (double)(facts->samples + facts->lost_samples);
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s sample%s (%s) %s lost.",
                                        format_count(facts->lost_samples).text,
                                        plural(facts->lost_samples), format_share(share).text,
                                        facts->lost_samples == 1 ? "was" : "were"));
    }
    add_incomplete_warning(warnings, view, facts);
}

GPtrArray *view_warnings(const struct view *view)
{
    bool has_estimated_charges = view->whole && view->profile->is_tree_estimated;
    view = view_whole(view);
    const struct profile *profile = view->profile;
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    struct run_facts facts = gather_run_facts(profile);
    char *ending = ending_warning(view, &facts);
    if (ending)
        g_ptr_array_add(warnings, ending);
    if (view->measure.is_sampled)
        add_sampling_warnings(warnings, view, &facts);
    char *heap = heap_warning(view);
    if (heap)
        g_ptr_array_add(warnings, heap);
    if (burst_error(&view->measure, view->total) > (double)view->total.amount / 2)
        g_ptr_array_add(
            warnings,
            g_strdup_printf("Bursts cannot tell %s: its error is over half of it. The run is too "
                            "short, or the cache takes too long to fill. Record with --cache.",
                            view->measure.name));
    char *python = missing_python_warning(view);
    if (python)
        g_ptr_array_add(warnings, python);
    char *crowding = crowding_warning(view);
    if (crowding)
        g_ptr_array_add(warnings, crowding);
    if (view->is_estimate || has_estimated_charges)
        g_ptr_array_add(
            warnings, g_strdup_printf(
                          "The profile does not say which caller a shared function worked for, so "
                          "%s shares its cost out in proportion.",
                          view->is_estimate ? "--focus" : "--mine"));

    unsigned notes = 0;
    for (uint32_t id = 0; id < profile->note_count; id++) {
        if (profile->notes[id].is_warning && notes++ < WARNINGS_SHOWN)
            g_ptr_array_add(warnings, g_strdup(profile->notes[id].text));
    }
    if (notes > WARNINGS_SHOWN)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%u more warning%s: see sonde info.",
                                        notes - WARNINGS_SHOWN, plural(notes - WARNINGS_SHOWN)));
    return warnings;
}

char *missing_lines_hint(const struct view *view)
{
    const struct profile *profile = view->profile;
    /* Nobody rebuilds a library: what matters about its time is the line that caused it. */
    g_autofree bool *is_rebuilt = g_new0(bool, profile->module_count);
    const bool *own = own_functions(profile);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        uint32_t module = profile->functions[id].module;
        if (own[id] && module != NO_ID && profile->modules[module].kind <= MODULE_PROGRAM)
            is_rebuilt[module] = true;
    }
    g_autofree uint32_t *owners = id_array_create(view->frame_count);
    g_autofree uint64_t *amounts = g_new0(uint64_t, profile->module_count);
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        uint32_t module = profile->functions[frame->function].module;
        if (module != NO_ID && is_rebuilt[module])
            owners[id] = view_location(view, id)->line == 0 && !profile->modules[module].has_lines
                             ? module
                             : NO_ID;
        else if (frame->parent != NO_ID)
            owners[id] = owners[frame->parent];
        if (owners[id] != NO_ID)
            amounts[owners[id]] += frame->self.amount;
    }
    uint32_t chosen = NO_ID;
    for (uint32_t id = 0; id < profile->module_count; id++) {
        /* The program comes first, as it is what its user can most easily rebuild. */
        if (amounts[id] > view->total.amount / 10 &&
            (chosen == NO_ID || profile->modules[id].kind == MODULE_PROGRAM ||
             (profile->modules[chosen].kind != MODULE_PROGRAM && amounts[id] > amounts[chosen])))
            chosen = id;
    }
    if (chosen == NO_ID || profile->modules[chosen].is_unreadable)
        return NULL;
    return g_strdup_printf("%s has no line numbers. Build it with -g, which does not slow it, or "
                           "install its debug package.",
                           profile->modules[chosen].name);
}

double share_unsearched_for_loops(const struct view *view)
{
    struct cost unsearched = {0};
    for (size_t row = 0; row < view->costs->count; row++) {
        if (view->loops->lacks_code[view_row_location(view, row)])
            cost_add(&unsearched, view_row_cost(view, row));
    }
    return cost_share(unsearched, view->total);
}
