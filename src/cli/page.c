#include "cli/page.h"

#include "cli/output/output_file.h"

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
