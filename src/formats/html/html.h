/* Writes the viewer, with a profile's data inside, as one HTML file that needs nothing else.
 * viewer/src/data/ describes that data. It is private to one build, and no format to rely on. */
#pragma once

#include <stdio.h>

#include "analysis/view/view.h"

/* What keeps a page quick to open. Whatever is left out for them, the page says. */
struct page_limits {
    uint32_t frames;
    uint32_t cost_bytes;
    uint32_t code_bytes;
    uint32_t source_bytes;
};

extern const struct page_limits DEFAULT_PAGE_LIMITS;

/* A view, and how it was selected, so that other metrics can be selected alike. */
struct selected_view {
    const struct view *view;
    const struct selection *selection;
};

struct scaling;
struct roofline;

struct page_options {
    struct selected_view base;       /* An earlier run to compare with; without a view for none. */
    struct selected_view split;      /* The same run, by phase and time; or likewise none. */
    const struct roofline *roofline; /* One of its profiles is the page's; NULL for none. */
    struct selected_view partner;    /* The roofline's other profile, or likewise none. */
    const char *filter;              /* The options that chose a part of the run, or NULL. */
    bool opens_with_own_code;
    bool shows_helpers; /* MPI's helper threads, in wall time too. */
    bool without_source;
    const struct scaling *scaling; /* A study whose last run is the subject, or NULL. */
    const char *version;
    struct page_limits limits;
};

/* Fails, and says how to mend it, if sonde was built without the viewer. */
bool html_check_available(GError **error);

bool html_write(struct selected_view subject, const struct page_options *options, FILE *stream,
                GError **error);
