#include "cli/reading/reading.h"

#include <sys/stat.h>

#include "analysis/measure/flops.h"
#include "cli/output/progress.h"
#include "cli/reading/cut_options.h"
#include "cli/reading/newest.h"
#include "formats/input.h"
#include "support/error.h"
#include "support/heap.h"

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
    /* A table of periods finds the start-up in the timeline. */
    bool reads_timeline = command->reads_timeline || argument_lists(arguments, "by", "time") ||
                          argument_lists(arguments, "by", "phase");
    return (struct wishes){.skips_waits = !command->reads_waits && !command->writes_page,
                           .skips_timeline = !reads_timeline && !command->writes_page,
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
        if (path && may_tell_time(path) &&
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

struct reading *reading_open(const struct arguments *arguments, uint32_t first_profile,
                             GError **error)
{
    return reading_open_paths(arguments, (const char *const *)arguments->operands + first_profile,
                              arguments->operand_count - first_profile, error);
}

bool check_has_more_than_stacks(const struct profile *profile, const char *what, GError **error)
{
    return !profile_is_sampled(profile) || profile_is_own_sampling(profile) ||
           fail(error,
                "%s holds only stacks, and nothing on %s.\nRecord with: sonde record PROGRAM",
                profile->paths[0], what);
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
