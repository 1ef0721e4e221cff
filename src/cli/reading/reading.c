#include "cli/reading/reading.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/measure/flops.h"
#include "analysis/view/callees.h"
#include "analysis/view/focus.h"
#include "analysis/view/helper_threads.h"
#include "analysis/view/lookup.h"
#include "analysis/view/own_code.h"
#include "analysis/view/own_frames.h"
#include "cli/output/progress.h"
#include "cli/reading/cut_options.h"
#include "cli/reading/newest.h"
#include "cli/reading/summary_limits.h"
#include "formats/input.h"
#include "profile/loading/load_memory.h"
#include "support/error.h"
#include "support/heap.h"
#include "support/shell.h"

enum {
    DEFAULT_TEXT_ROWS = 20
};

const struct command_option selection_options[] = {
    {.name = "metric",
     .letter = 'm',
     .value = "NAME",
     .help = "What to measure: cpu or wall when sampled; Ir, Flops and others when counted. sonde "
             "info lists them."},
    {.name = "mine",
     .help = "Charge libraries and their headers to the line of your own code that called them."},
    {.name = "mine-is",
     .value = "GLOB",
     .help = "As --mine, with these source paths or modules as your own. May be repeated."},
    {.name = "focus",
     .value = "FUNCTION",
     .help = "Keep only what ran in FUNCTION, or at FILE:LINE, or below it. It may have wildcards, "
             "and be repeated."},
    {.name = "phase",
     .value = "NAME",
     .help = "Keep only this phase of the run. It may have wildcards, and be repeated."},
    {.name = "from", .value = "SECONDS", .help = "Keep only what ran after that time."},
    {.name = "to", .value = "SECONDS", .help = "Keep only what ran before that time."},
    {.name = "job", .value = "N", .help = "Keep only this job of a script that started several."},
    {.name = "rank", .value = "LIST", .help = "Keep only these MPI ranks, as in 0,4-7."},
    {.name = "thread",
     .value = "LIST",
     .help = "Keep only these threads; each process counts from 0."},
    {.name = "part",
     .value = "LIST",
     .help = "Keep only these parts of a run that was dumped in parts."},
    {.name = "no-inline", .help = "Charge inlined code to the function that holds it."},
    {.name = "internals",
     .help = "Show the inside of MPI calls, which is otherwise folded into them."},
    {.name = "exe", .value = "PROGRAM", .help = "The program that wrote a gmon.out file."},
    {0},
};

const struct command_option output_options[] = {
    {.name = "format",
     .letter = 'f',
     .value = "text|csv|json",
     .help = "Text shows the top rows; CSV and JSON show all."},
    {.name = "top", .letter = 'n', .value = "N", .help = "Show N rows; 0 shows all."},
    {0},
};

bool output_from_arguments(struct output *output, const struct arguments *arguments, GError **error)
{
    unsigned format = FORMAT_TEXT;
    if (!argument_choice(arguments, "format", &format, error))
        return false;
    *output = (struct output){(enum format)format, terminal_for(stdout),
                              format == FORMAT_TEXT ? DEFAULT_TEXT_ROWS : 0};
    if (!argument_number(arguments, "top", 0, UINT32_MAX, &output->top, error))
        return false;
    if (output->top == 0)
        output->top = UINT32_MAX;
    return true;
}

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

static bool needs_addresses(const struct arguments *arguments)
{
    return !arguments->command->can_fold_addresses || argument_lists(arguments, "by", "loop") ||
           is_flops_metric(argument_text(arguments, "metric")) || argument_given(arguments, "with");
}

static struct open_options options_for(const struct arguments *arguments)
{
    const struct command *command = arguments->command;
    bool needs_contexts = argument_given(arguments, "focus") || asks_for_own_code(arguments);
    bool has_selection = needs_contexts || argument_given(arguments, "rank") ||
                         argument_given(arguments, "thread") || argument_given(arguments, "part") ||
                         argument_given(arguments, "job");
    return (struct open_options){
        .executable = argument_text(arguments, "exe"),
        .time_rows = DEFAULT_TEXT_ROWS,
        .savings.keeps_internals = argument_given(arguments, "internals"),
        .folds_addresses = !needs_addresses(arguments),
        .savings.skips_tree = argument_lists(arguments, "to", "callgrind") && !has_selection,
        .savings.skips_estimate = command->can_skip_estimate && !needs_contexts &&
                                  !argument_lists(arguments, "by", "region"),
        .savings.folds_trifles = command->writes_page && !has_selection,
        .flops = is_flops_metric(argument_text(arguments, "metric"))            ? FLOPS_NEEDED
                 : argument_given(arguments, "with") || command->joins_profiles ? FLOPS_IF_POSSIBLE
                 : command->writes_page                                         ? FLOPS_IF_EXACT
                                                                                : FLOPS_UNWANTED,
    };
}

static struct wishes wishes_for(const struct arguments *arguments)
{
    const struct command *command = arguments->command;
    return (struct wishes){.skips_waits = !command->reads_waits && !command->writes_page,
                           .wants_owner_misses =
                               argument_lists(arguments, "by", "variable") || command->writes_page,
                           .wants_kept_details = argument_given(arguments, "rank")};
}

/* `paths` ends with NULL. */
static GPtrArray *list_peers(const struct arguments *arguments, const char *const *paths)
{
    GPtrArray *peers = g_ptr_array_new();
    for (; *paths; paths++)
        g_ptr_array_add(peers, (void *)*paths);
    for (uint32_t index = 0; index <= arguments->operand_count; index++) {
        const char *path = index < arguments->operand_count ? arguments->operands[index]
                                                            : argument_text(arguments, "base");
        if (path && is_profile_folder(path) &&
            !g_ptr_array_find_with_equal_func(peers, path, g_str_equal, NULL))
            g_ptr_array_add(peers, (void *)path);
    }
    g_ptr_array_add(peers, NULL);
    return peers;
}

struct reading *reading_load(const struct arguments *arguments, const char *const *paths,
                             size_t count, GError **error)
{
    OWNED(reading) *reading = g_new0(struct reading, 1);
    reading->arguments = arguments;
    if (!output_from_arguments(&reading->output, arguments, error))
        return NULL;
    g_autofree char *newest = count == 0 ? newest_profile(error) : NULL;
    if (count == 0 && !newest)
        return NULL;

    struct progress progress = {.label = "Reading"};
    struct open_options options = options_for(arguments);
    options.observer = &(struct load_observer){progress_advance, &progress};
    g_autofree const char **list = g_new0(const char *, count + 2);
    for (size_t index = 0; index < MAX(count, 1); index++)
        list[index] = newest ? newest : paths[index];
    g_autoptr(GPtrArray) peers = list_peers(arguments, list);
    options.peers = (const char *const *)peers->pdata;
    uint64_t job = 0;
    if (!argument_number(arguments, "job", 1, UINT32_MAX, &job, error))
        return NULL;
    heap_expect_large_arrays();
    reading->profile = profile_create();
    reading->profile->wanted_job = (uint32_t)job;
    reading->profile->wishes = wishes_for(arguments);
    if (!cut_from_arguments(&reading->profile->cut, arguments, error))
        return NULL;
    bool is_open = profile_open(reading->profile, list, &options, error);
    progress_wipe(&progress);
    return is_open ? g_steal_pointer(&reading) : NULL;
}

struct reading *reading_open_paths(const struct arguments *arguments, const char *const *paths,
                                   size_t count, GError **error)
{
    OWNED(reading) *reading = reading_load(arguments, paths, count, error);
    if (!reading || !reading_select(reading, arguments, argument_text(arguments, "metric"), error))
        return NULL;
    return g_steal_pointer(&reading);
}

bool refuse_filters(const struct arguments *arguments, const char *names, const char *reason,
                    GError **error)
{
    g_auto(GStrv) list = g_strsplit(names, " ", 0);
    for (char **name = list; *name; name++) {
        if (argument_given(arguments, *name))
            return fail_usage(error, "%s cannot apply --%s here. %s\nLeave it out.",
                              arguments->command->name, *name, reason);
    }
    return true;
}

bool check_subject_operand(const struct arguments *arguments, const char *what, GError **error)
{
    const char *command = arguments->command->name;
    if (arguments->operand_count == 0)
        return fail_usage(error, "%s needs %s.\nFor example: sonde %s main", command, what,
                          command);
    /* A profile may well be named after a function, but hardly with this ending. */
    const char *first = arguments->operands[0];
    if (strstr(first, ".sonde") && is_profile(first))
        return fail(error, "%s needs %s before the profile.\nFor example: sonde %s main %s",
                    command, what, command, first);
    return true;
}

struct reading *reading_open(const struct arguments *arguments, uint32_t first_profile,
                             GError **error)
{
    return reading_open_paths(arguments, (const char *const *)arguments->operands + first_profile,
                              arguments->operand_count - first_profile, error);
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

bool reading_spares(const struct reading *reading, const char *path, GError **error)
{
    struct stat output, input;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    for (uint32_t index = 0; index < reading->profile->path_count; index++) {
        if (stat(reading->profile->paths[index], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return fail_usage(
                error, "%s is the profile that is being read.\nChoose another path with -o.", path);
    }
    return true;
}

void reading_destroy(struct reading *reading)
{
    g_clear_pointer(&reading->by_variable, variable_view_destroy);
    g_clear_pointer(&reading->view, view_destroy);
    g_clear_pointer(&reading->profile, profile_destroy);
    g_free((void *)reading->selection.threads);
    g_free((void *)reading->selection.focus);
    g_free((void *)reading->selection.focus_lines);
    g_free(reading->focus_name);
    g_free(reading);
}
