#include "profile/loading/merge.h"

#include <string.h>
#include <unistd.h>

#include "cli/merge/reduction.h"
#include "cli/output/output_file.h"
#include "cli/output/progress.h"
#include "cli/reading/newest.h"
#include "cli/reading/reading.h"
#include "cli/summary/summary.h"
#include "formats/callgrind/dialect.h"
#include "formats/callgrind/write.h"
#include "formats/folded/read.h"
#include "formats/perf/read.h"
#include "launch/launch_group.h"
#include "profile/caches.h"
#include "profile/loading/load.h"
#include "support/error.h"
#include "support/folders.h"

static bool create_folder_like(const struct profile *origin, const char *path, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!origin->command || !g_shell_parse_argv(origin->command, NULL, &words, NULL))
        words = g_new0(char *, 1);
    struct launch_record launch = {.engine = origin->engine,
                                   .directory = origin->directory,
                                   .start = origin->start,
                                   .without_source = origin->without_source || origin->is_received,
                                   .arguments = (const char *const *)words};
    if (!create_profile_folder(path, launch, error))
        return false;
    limit_to_readers_of(origin, path);
    return true;
}

static bool create_output(const struct merge *merge, const char *path, GError **error)
{
    if (!create_folder_like(merge->origin, path, error))
        return false;
    merge_limit_readers(merge, path);
    return true;
}

static void write_packs(const struct merge *merge, struct job_link *link, const char *path,
                        GError **error)
{
    struct progress progress = {.label = "Merging"};
    for (uint32_t pack = link->task;
         pack < merge->pack_count && merge_write_pack(merge, pack, path, error);
         pack += link->task_count)
        progress_advance(&progress, pack + 1, merge->pack_count);
    progress_wipe(&progress);
}

static bool save_names(const char *path, GError **error)
{
    OWNED(profile) *profile = name_run(path, false, error);
    return profile != NULL;
}

static bool merge_perf(const struct profile *profile, const char *path, GError **error)
{
    if (!create_folder_like(profile, path, error))
        return false;
    if (perf_save(profile, path, error) && save_names(path, error))
        return true;
    remove_folder(path);
    return false;
}

static void write_callgrind_sum(FILE *stream, const struct view *view)
{
    const struct profile *profile = view->profile;
    g_autoptr(GPtrArray) descriptions = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t id = 0; id < profile->note_count; id++) {
        const struct note *note = &profile->notes[id];
        if (note_caches(note))
            g_ptr_array_add(descriptions,
                            g_strconcat(CALLGRIND_NOTE_DESCRIPTION, note->text, NULL));
    }
    g_ptr_array_add(descriptions, NULL);
    callgrind_write(stream, view,
                    &(struct callgrind_options){.with_addresses = true, .with_jumps = true},
                    &(struct callgrind_part){.command = profile->command,
                                             .descriptions = (const char **)descriptions->pdata});
}

/* Only perf's files hold processes to pack. The others keep their form, or take Callgrind's. */
static bool merge_foreign(const struct arguments *arguments, const char *const *inputs,
                          const char *path, GError **error)
{
    struct rank rank;
    if (find_rank((const char *const *)environ, NULL, &rank) && rank.number > 0)
        return true;
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s already exists.\nRemove it, or choose another path with -o.", path);
    OWNED(reading) *reading =
        reading_open_paths(arguments, inputs, g_strv_length((char **)inputs), error);
    if (reading && strcmp(reading->profile->engine, ENGINE_PERF) == 0)
        return merge_perf(reading->profile, path, error);
    OWNED(output_file) *file = reading ? output_file_create(path, reading->profile, error) : NULL;
    if (!file)
        return false;
    if (strcmp(reading->profile->engine, ENGINE_FOLDED) == 0)
        folded_write(reading->profile, file->stream);
    else
        write_callgrind_sum(file->stream, reading->view);
    return output_file_commit(file, error);
}

static bool check_can_summarise(const struct merge *merge, GError **error)
{
    const struct profile *origin = merge->origin;
    if (origin->path_count > 1)
        return fail_usage(error, "--summary takes one profile.\nSummarise each by itself.");
    return profile_is_own_sampling(origin) ||
           fail(error,
                "%s was %s, and only a sampled profile can be summarised.\n"
                "Merge it without --summary.",
                origin->paths[0], profile_is_exact(origin) ? "counted" : "not recorded by sonde");
}

/* Only task 0 has an error after a failure, so that it is told once. */
static struct merge *merge_together(struct job_link *link, const char *const *inputs,
                                    const char *path, bool is_summary, GError **error)
{
    OWNED(merge) *merge = merge_create(inputs, error);
    bool has_output = merge && (!is_summary || check_can_summarise(merge, error)) &&
                      link->task == 0 && create_output(merge, path, error);
    if (job_link_agree(link, error)) {
        (is_summary ? write_job_summary : write_packs)(merge, link, path, error);
        if (job_link_agree(link, error))
            return g_steal_pointer(&merge);
    }
    if (has_output)
        remove_folder(path);
    return NULL;
}

static bool merge_recorded(const struct arguments *arguments, const char *const *inputs,
                           const char *path, GError **error)
{
    bool is_summary = argument_given(arguments, "summary");
    bool is_quiet = argument_given(arguments, "quiet");
    struct terminal terminal = terminal_for(stderr);
    OWNED(job_link) *link = job_link_create(error);
    if (!link || (link->is_cut_off && link->task > 0))
        return link != NULL;
    if (link->is_cut_off && !is_quiet)
        terminal_wrap(&terminal, STYLE_PLAIN, 0,
                      "Task 0 merges alone, as no MPI library joins the tasks. To share the work, "
                      "use mpirun or srun --mpi=pmix, or name the library in " MPI_LIBRARY_VARIABLE
                      ".");
    OWNED(merge) *merge = merge_together(link, inputs, path, is_summary, error);
    bool is_first = link->task == 0;
    g_clear_pointer(&link, job_link_destroy);
    if (!is_first || !merge)
        return !is_first;
    if (!merge_copy_symbols(merge, path, error) ||
        (merge->lacks_names && !save_names(path, error))) {
        remove_folder(path);
        return false;
    }
    if (!is_quiet)
        terminal_print(&terminal, STYLE_PLAIN, "%s %s file%s into %s\n",
                       is_summary ? "Summarised" : "Merged", format_count(merge->files->len).text,
                       plural(merge->files->len), path);
    return true;
}

static bool merge_inputs(const struct arguments *arguments, const char *const *inputs,
                         const char *path, GError **error)
{
    const char *recorded = NULL, *foreign = NULL;
    for (const char *const *input = inputs; *input; input++) {
        if (!g_file_test(*input, G_FILE_TEST_EXISTS))
            return fail(error, "%s does not exist.\nName a profile from sonde record.", *input);
        *(is_profile_folder(*input) ? &recorded : &foreign) = *input;
    }
    if (!foreign)
        return merge_recorded(arguments, inputs, path, error);
    if (argument_given(arguments, "summary"))
        return fail(error,
                    "%s was not recorded by sonde, so it has no ranks to summarise.\n"
                    "Merge it without --summary.",
                    foreign);
    if (!recorded)
        return merge_foreign(arguments, inputs, path, error);
    return fail(error,
                "%s was recorded by sonde and %s was not, so they cannot be merged.\n"
                "See them side by side instead: sonde report A --with B",
                recorded, foreign);
}

static int run_merge(const struct arguments *arguments, GError **error)
{
    const char *path = argument_text(arguments, "output");
    if (!path)
        return fail_usage(error, "merge needs a path for the new profile: -o PATH");
    g_autofree char *newest = arguments->operand_count ? NULL : newest_profile(error);
    if (!arguments->operand_count && !newest)
        return STATUS_ERROR;
    const char *const *inputs =
        newest ? (const char *[]){newest, NULL} : (const char *const *)arguments->operands;
    return merge_inputs(arguments, inputs, path, error) ? STATUS_SUCCESS : STATUS_ERROR;
}

static const struct command_option merge_options[] = {
    {.name = "output", .letter = 'o', .value = "PATH", .help = "The profile to write; a new one."},
    {.name = "summary",
     .help = "For a job too large to read rank by rank: keep the sums, each rank's totals, and a "
             "few telling ranks in full."},
    {.name = "quiet", .letter = 'q', .help = "Print nothing but errors."},
    {.name = "exe",
     .value = "PROGRAM",
     .help = "The program that wrote gmon.out, or that perf sampled."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde merge run.sonde -o small.sonde", "Before copying a profile off the cluster."},
    {"srun sonde merge run.sonde -o small.sonde", "The same, shared among the job's tasks."},
    {"mpirun sonde merge --summary run.sonde -o brief.sonde", "For many thousands of ranks."},
    {0},
};

const struct command merge_command = {
    .name = "merge",
    .operands = "PROFILE... -o PATH",
    .summary = "Turn profiles into one with few, small files",
    .description = "Writes one compact profile that reads as the sum of the others, with nothing "
                   "left out unless --summary is given. Under mpirun or srun the tasks share the "
                   "work through MPI, with the same result. "
                   "perf.data becomes a profile with its names saved. Folded stacks stay folded, "
                   "and other profilers' files are summed into one Callgrind file.",
    .options = {merge_options},
    .examples = examples,
    .can_skip_estimate = true,
    .run = run_merge,
};
