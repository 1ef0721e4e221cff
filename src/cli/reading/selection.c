/* Makes the view that the options ask for. */
#include <string.h>

#include "analysis/view/callees.h"
#include "analysis/view/focus.h"
#include "analysis/view/helper_threads.h"
#include "analysis/view/lookup.h"
#include "analysis/view/own_code.h"
#include "analysis/view/own_frames.h"
#include "cli/reading/reading.h"
#include "cli/reading/summary_limits.h"
#include "profile/loading/load_memory.h"
#include "support/error.h"
#include "support/shell.h"

bool asks_for_own_code(const struct arguments *arguments)
{
    return argument_given(arguments, "mine") || argument_given(arguments, "mine-is");
}

static bool select_own_code(struct reading *reading, const struct arguments *arguments,
                            GError **error)
{
    /* A page has a switch, and so needs all the code. */
    reading->selection.only_own = asks_for_own_code(arguments) && !arguments->command->writes_page;
    if (reading->selection.only_own || arguments->command->writes_page) {
        outside_own_code(reading->profile);
        find_written_callees(reading->profile);
    }
    g_autofree const char **globs = argument_texts(arguments, "mine-is");
    return !*globs || choose_own_code(reading->profile, globs, error);
}

static bool select_focus(struct reading *reading, const struct arguments *arguments, GError **error)
{
    g_autofree const char **texts = argument_texts(arguments, "focus");
    for (const char **text = texts; *text; text++) {
        if (!(*text = focus_add(&reading->selection, reading->profile, *text, error)))
            return false;
    }
    reading->focus_name = *texts ? g_strjoinv(", ", (char **)texts) : NULL;
    return true;
}

bool asks_for_helpers(const struct arguments *arguments)
{
    return argument_given(arguments, "thread") || argument_given(arguments, "internals");
}

/* A page holds every metric, so it leaves them out by itself. */
static void omit_helpers(struct reading *reading, const struct arguments *arguments)
{
    const char *metric = reading->selection.metric;
    bool is_wall = metric && g_ascii_strcasecmp(metric, "wall") == 0;
    if (asks_for_helpers(arguments) || arguments->command->writes_page ||
        !(is_wall || arguments->command->omits_helpers))
        return;
    g_autofree bool *is_helper = find_helper_threads(reading->profile);
    bool *threads = (bool *)reading->selection.threads;
    for (uint32_t id = 0; is_helper && id < reading->profile->thread_count; id++) {
        reading->omitted_helpers += threads[id] && is_helper[id];
        threads[id] &= !is_helper[id];
    }
}

static bool check_heap_is_whole(const struct profile *profile, const struct arguments *arguments,
                                GError **error)
{
    if (argument_lists(arguments, "by", "phase") ||
        (argument_lists(arguments, "by", "time") &&
         strcmp(arguments->command->name, "memory") != 0))
        return fail_usage(error, HEAP_IS_OF_WHOLE_RUN " So --by cannot divide it by phase or time."
                                                      "\nFor its growth: sonde memory --by time");
    return !profile_is_cut(profile) ||
           refuse_filters(arguments, "phase from to", HEAP_IS_OF_WHOLE_RUN, error);
}

bool reading_select(struct reading *reading, const struct arguments *arguments, const char *metric,
                    GError **error)
{
    if (is_heap_metric(metric) && !check_heap_is_whole(reading->profile, arguments, error))
        return false;
    struct selection *selection = &reading->selection;
    bool by_variable = argument_lists(arguments, "by", "variable");
    if (by_variable && !check_has_variables(reading->profile, error))
        return false;
    selection->metric = !metric && by_variable ? METRIC_FOR_VARIABLES : metric;
    selection->without_inlining = argument_given(arguments, "no-inline");
    selection->with_loops = argument_lists(arguments, "by", "loop");
    selection->threads =
        lookup_threads(reading->profile, argument_text(arguments, "rank"),
                       argument_text(arguments, "thread"), argument_text(arguments, "part"), error);
    if (!selection->threads || !check_summary_limits(reading, arguments, error) ||
        !select_own_code(reading, arguments, error) || !select_focus(reading, arguments, error))
        return false;
    omit_helpers(reading, arguments);
    reading->view = view_create(reading->profile, selection, error);
    return reading->view &&
           (!by_variable || (reading->by_variable = variable_view_create(reading->view, error)));
}

bool reading_shows_any(const struct reading *reading, const bool *functions, const char *name,
                       GError **error)
{
    const struct profile *profile = reading->profile;
    if (!reading->selection.only_own || !functions)
        return true;
    const bool *own = own_functions(profile);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (functions[id] && (own[id] || profile->functions[id].flags & FUNCTION_MARKER))
            return true;
    }
    g_autofree char *word = shell_word(name);
    return fail(error,
                "'%s' is not your own code, so --mine charges it to its callers.\n"
                "See those with: sonde report --mine --by line --focus %s",
                name, word);
}

bool reading_keep_inlining(struct reading *reading, GError **error)
{
    if (!reading->selection.without_inlining && !reading->selection.only_own)
        return true;
    reading->selection.without_inlining = reading->selection.only_own = false;
    view_destroy(reading->view);
    reading->view = view_create(reading->profile, &reading->selection, error);
    return reading->view != NULL;
}
