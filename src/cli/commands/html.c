#include <string.h>
#include <unistd.h>

#include "analysis/comparison/diff.h"
#include "cli/reading/joined.h"
#include "cli/reading/page.h"
#include "profile/caches.h"
#include "support/error.h"

static bool open_in_browser(const char *path, GError **error)
{
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *absolute =
        g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(directory, path, NULL);
    const char *browser = g_getenv("BROWSER");
    const char *words[] = {browser && *browser ? browser : "xdg-open", absolute, NULL};
    g_autoptr(GError) cause = NULL;
    return g_spawn_async(NULL, (char **)words, NULL,
                         G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                         &cause) ||
           fail(error,
                "%s is written, but no browser started: %s.\nName one in BROWSER, or copy the file "
                "to a machine that has one.",
                path, cause->message);
}

/* run.sonde gives run.html, in the current folder. */
static char *default_path(const struct profile *profile)
{
    g_autofree char *name = g_path_get_basename(profile->paths[0]);
    if (g_str_has_suffix(name, ".sonde"))
        name[strlen(name) - strlen(".sonde")] = '\0';
    return g_strconcat(name, ".html", NULL);
}

static int run_html(const struct arguments *arguments, GError **error)
{
    const char *given_path = argument_text(arguments, "output");
    bool is_piped = g_strcmp0(given_path, "-") == 0;
    if (is_piped && argument_given(arguments, "open"))
        return fail_usage(error, "--open needs a file to open.\nGive one with -o FILE.");
    if (!html_check_available(error))
        return STATUS_ERROR;
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading)
        return STATUS_ERROR;
    const char *base_path = argument_text(arguments, "base");
    OWNED(reading) *base = base_path ? reading_open_paths(arguments, &base_path, 1, error) : NULL;
    if (base_path && (!base || !diff_default_metric(base->profile, reading->profile, error)))
        return STATUS_ERROR;
    if (base)
        warn_of_changed_caches(base->profile, reading->profile);

    const char *partner_path = argument_text(arguments, "with");
    OWNED(reading) *partner =
        partner_path ? reading_join(reading, arguments, partner_path, error) : NULL;
    OWNED(roofline) *roofline = partner ? roofline_of_readings(reading, partner, error) : NULL;
    if (partner_path && !roofline)
        return STATUS_ERROR;

    g_autofree char *path = given_path ? g_strdup(given_path) : default_path(reading->profile);
    if (!reading_spares(reading, path, error) || (base && !reading_spares(base, path, error)))
        return STATUS_ERROR;
    g_autofree char *filter = describe_filter(arguments);
    struct page_options options = {.base = page_subject(base),
                                   .filter = filter,
                                   .opens_with_own_code = asks_for_own_code(arguments),
                                   .shows_helpers = asks_for_helpers(arguments),
                                   .roofline = roofline,
                                   .partner = page_subject(partner),
                                   .without_source = argument_given(arguments, "no-source")};
    if (!save_page(reading, options, path, !is_piped || isatty(STDERR_FILENO), error))
        return STATUS_ERROR;
    if (argument_given(arguments, "open") && !open_in_browser(path, error))
        return STATUS_ERROR;
    return STATUS_SUCCESS;
}

static const struct command_option html_options[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "The file to write; - is standard output. Default: the profile's name with .html."},
    {.name = "base", .value = "BEFORE", .help = "Also compare with this earlier profile."},
    {.name = "with",
     .value = "OTHER",
     .help = "Also draw a roofline, and list the variables that miss. One of the profiles is "
             "sampled, and the other is of record "
             "--roofline."},
    {.name = "no-source", .help = "Leave the text of source files out."},
    {.name = "open", .help = "Open the page with the program in BROWSER, or else with xdg-open."},
    {0},
};

static const struct command_example examples[] = {
    {"sonde html --open", "Explore the newest profile here."},
    {"sonde html run.sonde -o run.html", "One file, to copy from the cluster and open anywhere."},
    {"sonde html new.sonde --base old.sonde -o change.html", "What a change gained or lost."},
    {"sonde html callgrind.out.1234 --no-source", "A Callgrind file, without your source code."},
    {0},
};

const struct command html_command = {
    .name = "html",
    .operands = "[PROFILE...] [-o FILE]",
    .summary = "Write the viewer, as one HTML file",
    .description = "Writes a page with the call graph, source and machine code, flame graph, "
                   "timeline, parallel views and advice. It needs no server and no network. It "
                   "holds all metrics; --metric chooses the one that it opens with.",
    .options = {html_options, selection_options},
    .examples = examples,
    .writes_page = true,
    .run = run_html,
};
