#include "formats/html/html.h"

#include <string.h>

#include "formats/html/sections.h"
#include "support/error.h"

/* The bundled viewer, from viewer/page.S; empty in a build without Node. */
extern const char viewer_page[];

static const char DATA_MARK[] = "/* data */";

const struct page_limits DEFAULT_PAGE_LIMITS = {
    .frames = 1200000,
    .cost_bytes = 6000000,
    .code_bytes = 400000,
    .source_bytes = 4000000,
};

bool html_check_available(GError **error)
{
    return viewer_page[0] != '\0' ||
           fail(error, "this sonde was built without the viewer, because Node or the viewer's "
                       "packages were missing.\nRun scripts/setup and build again, or use a "
                       "release. Meanwhile: sonde export --to callgrind");
}

static json_t *pack_page(struct page *page, struct selected_view subject,
                         const struct page_options *options)
{
    const struct view *view = subject.view;
    OWNED(listing) *listing = listing_create(page, view);
    OWNED(outline) *outline = outline_create(page, view, listing);
    OWNED(lanes) *lanes = lanes_create(page, outline);
    json_t *data = json_object();
    json_object_set_new(data, "version", json_text(options->version));
    json_object_set_new(data, "filter", json_text(options->filter));
    json_object_set_new(data, "opensWithOwnCode", json_boolean(options->opens_with_own_code));
    json_object_set_new(data, "hasSource", json_boolean(!options->without_source));
    /* Before the profile, to which these two may add files. */
    json_object_set_new(data, "roofline", pack_roofline(options->roofline, view->profile, listing));
    json_object_set_new(data, "variables", pack_variables(subject, options->partner));
    json_object_set_new(data, "profile", pack_profile(page, lanes, !options->without_source));
    json_object_set_new(data, "base",
                        options->base.view ? pack_base(page, subject, options->base) : json_null());
    json_object_set_new(data, "scaling", pack_scaling(options->scaling));
    json_object_set_new(data, "timeline", pack_timeline(page, lanes));
    json_object_set_new(data, "periods", pack_periods(view, options->split));
    json_object_set_new(data, "openmp", pack_openmp(page, view));
    json_object_set_new(data, "io", pack_io(page, view));
    json_object_set_new(data, "locks", pack_locks(page, view));
    json_object_set_new(data, "mpi", pack_mpi(page, view));
    json_object_set_new(data, "memory", pack_memory(page, view));
    json_object_set_new(data, "advice", pack_advice(view, options->roofline, listing));
    /* Last, since deriving a metric may add a note. */
    json_object_set_new(data, "run", pack_run(view));
    json_object_set(data, "pruned", page->pruned);
    return data;
}

bool html_write(struct selected_view subject, const struct page_options *options, FILE *stream,
                GError **error)
{
    if (!html_check_available(error))
        return false;
    OWNED(page) *page = page_create(options->limits);
    page->shows_helpers = options->shows_helpers;
    json_t *data = pack_page(page, subject, options);
    g_autofree char *text = page_encode(page, data, error);
    json_decref(data);
    if (!text)
        return false;
    /* Base64 cannot end the element that holds it, whatever names and sources contain. */
    const char *mark = strstr(viewer_page, DATA_MARK);
    fwrite(viewer_page, 1, (size_t)(mark - viewer_page), stream);
    fputs(text, stream);
    fputs(mark + strlen(DATA_MARK), stream);
    return true;
}
