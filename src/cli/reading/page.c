#include "cli/reading/page.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "analysis/roofline/roofline.h"
#include "analysis/view/own_frames.h"
#include "cli/reading/page_notice.h"
#include "formats/html/sources.h"
#include "profile/folder.h"
#include "profile/loading/load_periods.h"
#include "profile/naming/source.h"
#include "support/error.h"

extern const struct command html_command;

/* The other views need whole threads, so the run is read again for that of its phases. NULL if it
 * has nothing to show, or would take long. */
static struct reading *read_by_periods(const struct reading *reading)
{
    enum {
        MOST_PROCESSES = 256
    };
    static const struct command_option by = {.name = "by"};
    static const struct command command = {.name = "html",
                                           .can_fold_addresses = true,
                                           .can_skip_estimate = true,
                                           .omits_helpers = true};
    const struct profile *profile = reading->profile;
    const struct periods *periods = profile_periods(profile);
    bool has_time = !periods->lacks_slices && profile->process_count <= MOST_PROCESSES;
    if (!has_time && periods->phases->len < 2)
        return NULL;
    struct arguments arguments = *reading->arguments;
    g_autofree struct given_option *options =
        g_new(struct given_option, arguments.option_count + 1);
    for (uint32_t index = 0; index < arguments.option_count; index++)
        options[index] = arguments.options[index];
    options[arguments.option_count++] =
        (struct given_option){&by, has_time ? "time,phase" : "phase"};
    arguments.options = options;
    arguments.command = &command;
    struct reading *split =
        reading_open_paths(&arguments, profile->paths, profile->path_count, NULL);
    if (!split)
        return NULL;
    split->arguments = reading->arguments;
    outside_own_code(split->profile);
    return split;
}

char *describe_filter(const struct arguments *arguments)
{
    static const char *const options[] = {"rank", "thread", "part", "focus", "phase", "from", "to"};
    GString *text = g_string_new(NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(options); index++) {
        g_autofree const char **values = argument_texts(arguments, options[index]);
        for (const char **value = values; *value; value++)
            g_string_append_printf(text, "%s--%s %s", text->len ? " " : "", options[index], *value);
    }
    return g_string_free(text, text->len == 0);
}

bool save_page(const struct reading *reading, struct page_options options, const char *path,
               bool announce, GError **error)
{
    options.version = SONDE_VERSION;
    options.limits = DEFAULT_PAGE_LIMITS;
    const struct profile *profile = reading->profile;
    OWNED(output_file) *file = output_file_create(path, profile, error);
    if (!file)
        return false;
    if (options.base.view)
        add_profile_paths(file->originals, options.base.view->profile);
    if (options.roofline) {
        add_profile_paths(file->originals, options.roofline->timed->profile);
        add_profile_paths(file->originals, options.roofline->counted->profile);
    }
    g_autoptr(GArray) sources = options.without_source
                                    ? g_array_new(false, false, sizeof(uint32_t))
                                    : embedded_files(reading->view, options.limits.source_bytes);
    for (unsigned index = 0; index < sources->len; index++) {
        uint32_t id = g_array_index(sources, uint32_t, index);
        g_ptr_array_add(file->originals, g_strdup(profile_source(profile, id)->origin));
    }
    OWNED(reading) *split = read_by_periods(reading);
    options.split = page_subject(split);
    if (!html_write(page_subject(reading), &options, file->stream, error) ||
        !output_file_commit(file, error))
        return false;
    if (announce)
        announce_page(file, profile, sources);
    return true;
}

bool check_page_path(const char *path, GError **error)
{
    if (*path == '\0' || strcmp(path, "-") == 0 || g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_usage(
            error, "--html needs the name of a file, not '%s'.\nFor example: --html run.html",
            path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(folder, W_OK | X_OK) != 0)
        return fail(error, "cannot write %s: %s.\nChoose another place for --html.", path,
                    g_strerror(errno));
    return html_check_available(error);
}

bool save_page_of_run(const char *profile_path, const char *path, bool without_source,
                      bool announce, GError **error)
{
    OWNED(reading) *reading =
        reading_open_paths(&(struct arguments){.command = &html_command}, &profile_path, 1, error);
    return reading && save_page(reading, (struct page_options){.without_source = without_source},
                                path, announce, error);
}
