#include "cli/reading/page.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/output/output_file.h"
#include "support/error.h"

extern const struct command html_command;

bool save_page(const struct reading *reading, struct page_options options, const char *path,
               GError **error)
{
    options.version = SONDE_VERSION;
    options.limits = DEFAULT_PAGE_LIMITS;
    OWNED(output_file) *file = output_file_create(path, error);
    return file && html_write(page_subject(reading), &options, file->stream, error) &&
           output_file_commit(file, error);
}

void announce_page(const char *path)
{
    struct terminal terminal = terminal_for(stderr);
    terminal_print(&terminal, STYLE_PLAIN, "Wrote ");
    terminal_print(&terminal, STYLE_COMMAND, "%s", path);
    terminal_print(&terminal, STYLE_PLAIN, ", which opens in any browser.\n");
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

bool save_page_of_run(const char *profile_path, const char *path, bool announce, GError **error)
{
    OWNED(reading) *reading =
        reading_open_paths(&(struct arguments){.command = &html_command}, &profile_path, 1, error);
    if (!reading || !save_page(reading, (struct page_options){0}, path, error))
        return false;
    if (announce)
        announce_page(path);
    return true;
}
