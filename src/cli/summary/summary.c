#include "cli/summary/summary.h"
#include "cli/reading/outside_note.h"

#include <string.h>

#include "analysis/view/callees.h"
#include "analysis/view/layers.h"
#include "analysis/view/own_code.h"
#include "analysis/view/own_frames.h"
#include "analysis/view/time_split.h"
#include "cli/advice/findings.h"
#include "cli/mpi/remarks.h"
#include "cli/openmp/tables.h"
#include "cli/reading/captions.h"
#include "cli/reading/reading.h"
#include "cli/summary/parts.h"
#include "profile/loading/load.h"
#include "profile/loading/ranks.h"
#include "profile/naming/symbolize.h"
#include "profile/tree/tree.h"
#include "support/heap.h"
#include "support/parallel.h"

enum {
    SUMMARY_WIDTH = 120,
    MANY_CONTEXTS = 50000,
};

static void print_opening(const struct summary *summary)
{
    const struct run_facts *facts = &summary->facts;
    const struct view *view = summary->view;
    g_autofree char *total = describe_total(view);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s elapsed, %s", format_nanoseconds(facts->elapsed).text, total);
    uint64_t used = facts->user_time + facts->system_time;
    if (view->measure.is_sampled && used > 0 && facts->system_time >= used / 10)
        g_string_append_printf(text, ", %.0f%% in the kernel",
                               100.0 * (double)facts->system_time / (double)used);
    terminal_print(&summary->output.terminal, STYLE_BOLD, "\nsonde: ");
    terminal_wrap(&summary->output.terminal, STYLE_PLAIN, strlen("sonde: "), text->str);
    struct time_split split = split_time(view);
    g_autofree char *uses = describe_time_split(&split);
    if (uses) {
        terminal_print(&summary->output.terminal, STYLE_BOLD, "Time:  ");
        terminal_wrap(&summary->output.terminal, STYLE_PLAIN, strlen("Time:  "), uses);
    }
    fputc('\n', stderr);
}

static void print_closing(const struct summary *summary, uint32_t hottest, const char *path)
{
    const struct terminal *terminal = &summary->output.terminal;
    g_autofree char *hint = missing_lines_hint(summary->view);
    g_autoptr(GPtrArray) warnings = view_warnings(summary->view);
    for (unsigned index = 0; index < warnings->len; index++)
        print_warning(terminal, warnings->pdata[index]);
    if (hint)
        print_summary_line(summary, "Lines:", hint);
    if (outside_note(summary->view->profile))
        print_summary_line(summary, "Missing:", outside_note(summary->view->profile));
    g_autofree char *command = next_command(summary, hottest, path);
    terminal_print(terminal, STYLE_BOLD, "Profile: ");
    terminal_print(terminal, STYLE_PLAIN, "%s\n", path);
    terminal_print(terminal, STYLE_BOLD, "Next:    ");
    terminal_print(terminal, STYLE_COMMAND, "%s\n", command);
}

static bool has_own_source(const struct profile *profile)
{
    const bool *own = own_functions(profile);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (own[id] && profile->functions[id].file != NO_ID)
            return true;
    }
    return false;
}

/* NULL unless a tenth of the cost has a line. */
static struct breakdown *find_own_lines(const struct view *view)
{
    OWNED(breakdown) *lines = breakdown_by(view, KEY_LINE);
    uint64_t on_lines = 0;
    for (const struct breakdown_row *row = lines->rows; row < lines->rows + lines->row_count; row++)
        on_lines += view_location(view, row->frame)->line ? row->self.amount : 0;
    return on_lines > view->total.amount / 10 ? g_steal_pointer(&lines) : NULL;
}

/* Lines say little of a program that is hardly more than one call to a library. */
static bool needs_function_table(const struct summary *summary)
{
    const struct breakdown_row *top = summary->lines ? summary->lines->rows : NULL;
    if (!top)
        return true;
    return top->charge.callee_amount > summary->view->total.amount / 3 * 2 &&
           summary->view->profile->functions[top->charge.callee].module !=
               view_location(summary->lines->view, top->frame)->module;
}

static void analyse_code(void *item, void *context)
{
    struct summary *summary = item;
    const struct view *view = context;
    summary->lines = view->whole ? find_own_lines(view) : NULL;
    summary->graph = call_graph_create(needs_function_table(summary) ? summary->view : view);
}

/* Returns the hottest function, or NO_ID. */
static uint32_t print_code(const struct summary *summary)
{
    const struct breakdown *lines = summary->lines;
    if (!lines)
        return print_hottest(summary);
    print_own_lines(summary);
    if (needs_function_table(summary))
        print_hottest(summary);
    else
        print_functions(summary);
    print_python_callers(summary);
    return lines->view->frames[lines->rows->frame].function;
}

/* Returns the hottest function, or NO_ID. */
static uint32_t print_body(struct summary *summary, const struct advice *advice)
{
    const struct terminal *terminal = &summary->output.terminal;
    uint32_t hottest = print_code(summary);
    if (!print_marked_phases(summary))
        print_main_calls(summary);
    print_start_up(summary);
    print_libraries(summary);
    print_simulation(summary);
    print_resources(summary);
    summary->has_idle_threads = print_openmp_summary(terminal, summary->view);
    summary->has_mpi_calls = print_parallel_summary(terminal, summary->view);
    summary->has_advice = print_top_findings(terminal, summary->view, advice) > 0;
    return hottest;
}

struct profile *name_run(const char *path, bool is_for_summary, GError **error)
{
    heap_expect_large_arrays();
    OWNED(profile) *profile = profile_create();
    profile->folding = FOLD_COLD_CODE;
    if (!is_for_summary)
        profile->wishes =
            (struct wishes){.skips_waits = true, .skips_timeline = true, .skips_contexts = true};
    if (!profile_load_folder(profile, path, NULL, error))
        return NULL;
    profile_check_missing_ranks(profile);
    /* Some file systems show every file as one owner's. */
    profile->is_received = false;
    profile_symbolize(profile);
    return g_steal_pointer(&profile);
}

/* The summary charges libraries to the user's lines, and the inside of MPI or OpenMP to its call.
 */
static uint8_t *find_sides(const struct profile *profile)
{
    enum {
        LIBRARY,
        OWN_LINES,
        PARALLEL_RUNTIME
    };
    g_autofree bool *is_parallel = g_new(bool, profile->module_count);
    for (uint32_t module = 0; module < profile->module_count; module++)
        is_parallel[module] = module_layer(profile, module) == LAYER_PARALLEL_RUNTIME;
    uint8_t *sides = g_new(uint8_t, profile->function_count + 1);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *function = &profile->functions[id];
        bool has_own_lines = function->file != NO_ID && is_own_function(profile, id);
        sides[id] = has_own_lines                   ? OWN_LINES
                    : is_parallel[function->module] ? PARALLEL_RUNTIME
                                                    : LIBRARY;
    }
    return sides;
}

bool print_summary(struct profile *profile, GError **error)
{
    outside_own_code(profile);
    find_written_callees(profile);
    g_autofree uint8_t *sides = profile->context_count > MANY_CONTEXTS ? find_sides(profile) : NULL;
    profile_build_tree(profile, (struct tree_savings){.folds_trifles = true, .sides = sides});
    OWNED(view) *view =
        view_create(profile, &(struct selection){.only_own = has_own_source(profile)}, error);
    if (!view)
        return false;
    struct summary summary = {.output = {FORMAT_TEXT, terminal_for(stderr), 0},
                              .view = view_whole(view),
                              .facts = gather_run_facts(profile)};
    summary.output.terminal.width = MIN(summary.output.terminal.width, SUMMARY_WIDTH);
    struct parallel_work *graphing = parallel_start_one(&summary, analyse_code, view);
    OWNED(advice) *advice = advice_create(summary.view, NULL);
    parallel_finish(graphing);

    print_opening(&summary);
    print_closing(&summary, print_body(&summary, advice), profile->paths[0]);
    call_graph_destroy(summary.graph);
    g_clear_pointer(&summary.lines, breakdown_destroy);
    return true;
}
