#include "analysis/annotation/annotation.h"

#include <string.h>

#include "analysis/view/lookup.h"
#include "support/array.h"
#include "support/error.h"
#include "symbols/names.h"

static void add_openmp_bodies(struct subject *subject, const struct profile *profile)
{
    const struct function *parent = &profile->functions[subject->function];
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *body = &profile->functions[id];
        if ((body->flags & FUNCTION_OPENMP_BODY) && body->module == parent->module &&
            openmp_parent_length(body->name) == strlen(parent->name) &&
            g_str_has_prefix(body->name, parent->name))
            subject->functions[id] = true;
    }
}

/* Tables show places as FILE:LINE, and users paste those. */
static char *without_line_number(const char *text)
{
    const char *colon = strrchr(text, ':');
    bool has_line = colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
    return g_strndup(text, has_line ? (size_t)(colon - text) : strlen(text));
}

bool subject_find(struct subject *subject, const struct profile *profile, const char *text,
                  GError **error)
{
    *subject = (struct subject){NO_ID, NO_ID, NULL};
    /* The header <vector> must not hide a function called vector. */
    bool looks_like_path = strpbrk(text, "./") && !strpbrk(text, "(@");
    g_autofree char *path = without_line_number(text);
    if (looks_like_path && !lookup_file(profile, path, &subject->file, error))
        return false;
    if (subject->file != NO_ID)
        return true;
    g_autoptr(GError) no_function = NULL;
    subject->functions = lookup_function(profile, text, &subject->function, &no_function);
    if (subject->functions) {
        add_openmp_bodies(subject, profile);
        return true;
    }
    if (!lookup_file(profile, text, &subject->file, error))
        return false;
    if (subject->file != NO_ID)
        return true;
    if (!looks_like_path)
        return fail(error, "%s", no_function->message);
    return fail(error, "no file or function with cost matches '%s'.\n%s", text,
                profile->file_count > 0
                    ? "See the files that have cost with: sonde report --by file"
                    : "The profile has no source lines. To learn why: sonde doctor PROGRAM");
}

void subject_deinit(struct subject *subject)
{
    g_clear_pointer(&subject->functions, g_free);
}

uint64_t *count_executions(const struct view *view)
{
    const struct costs *costs = &view->profile->self_costs;
    uint64_t *executions = g_new0(uint64_t, view->profile->location_count + 1);
    for (size_t row = 0; row < costs->count; row++)
        executions[costs->items[row]] +=
            view_kept_count(view, costs->threads[row], costs->items[row], costs->tallies[row]);
    return executions;
}

struct row_costs sum_rows(const struct view *view, const uint32_t *ids, struct row_costs *rows,
                          uint32_t row_count, size_t row_size)
{
    g_autofree bool *is_outermost = view_outermost_frames(view, ids, row_count);
    struct row_costs total = {0};
    uint32_t counted_until = 0;
    for (uint32_t id = 0; id < view->frame_count; id++) {
        if (ids[id] == NO_ID)
            continue;
        const struct frame *frame = &view->frames[id];
        struct row_costs *row = (struct row_costs *)((char *)rows + ids[id] * row_size);
        cost_add(&row->self, frame->self);
        cost_add(&total.self, frame->self);
        if (is_outermost[id])
            cost_add(&row->inclusive, frame->inclusive);
        if (id >= counted_until) {
            cost_add(&total.inclusive, frame->inclusive);
            counted_until = frame->end;
        }
    }
    return total;
}
