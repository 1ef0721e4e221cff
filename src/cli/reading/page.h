/* Saves the viewer's page, for `sonde html` and `sonde record --html`. */
#pragma once

#include "cli/reading/reading.h"
#include "formats/html/html.h"

static inline struct selected_view page_subject(const struct reading *reading)
{
    return reading ? (struct selected_view){reading->view, &reading->selection}
                   : (struct selected_view){0};
}

/* "--rank 1 --focus solve", or NULL for the whole run. */
char *describe_filter(const struct arguments *arguments);

/* Fills in the version and the limits of `options`. With `announce`, says on standard error that
 * the page is there, and what it holds. */
bool save_page(const struct reading *reading, struct page_options options, const char *path,
               bool announce, GError **error);

/* Fails now, before a long run, if its page could not be written afterwards. */
bool check_page_path(const char *path, GError **error);
bool save_page_of_run(const char *profile_path, const char *path, bool without_source,
                      bool announce, GError **error);
