#include "analysis/view/focus.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/view/lookup.h"
#include "support/error.h"

struct line_range {
    uint64_t first;
    uint64_t last;
};

/* Returns the file's name, or NULL if `text` does not end in lines. */
static char *split_lines(const char *text, struct line_range *lines)
{
    const char *colon = strrchr(text, ':');
    if (!colon || !g_ascii_isdigit(colon[1]))
        return NULL;
    char *end;
    lines->first = lines->last = strtoull(colon + 1, &end, 10);
    if (*end == '-' && g_ascii_isdigit(end[1]))
        lines->last = strtoull(end + 1, &end, 10);
    return *end ? NULL : g_strndup(text, (size_t)(colon - text));
}

static bool add_lines(bool *locations, const struct profile *profile, const char *text,
                      const char *name, struct line_range lines, GError **error)
{
    uint32_t file = NO_ID;
    if (!lookup_file(profile, name, &file, error))
        return false;
    if (file == NO_ID)
        return fail(error,
                    "no source file in the profile matches '%s'.\n"
                    "See the files that have cost with: sonde report --by file",
                    name);
    bool is_found = false;
    for (uint32_t id = 0; id < profile->location_count; id++) {
        const struct location *location = &profile->locations[id];
        if (location->file == file && location->line >= lines.first && location->line <= lines.last)
            locations[id] = is_found = true;
    }
    return is_found || fail(error,
                            "the profile has no cost at %s.\n"
                            "See the lines that have with: sonde annotate %s",
                            text, name);
}

const char *focus_add(struct selection *selection, const struct profile *profile, const char *text,
                      GError **error)
{
    bool *functions = (bool *)selection->focus ?: g_new0(bool, profile->function_count + 1);
    selection->focus = functions;
    struct line_range lines;
    g_autofree char *file = split_lines(text, &lines);
    if (file) {
        bool *locations =
            (bool *)selection->focus_lines ?: g_new0(bool, profile->location_count + 1);
        selection->focus_lines = locations;
        return add_lines(locations, profile, text, file, lines, error) ? text : NULL;
    }
    uint32_t first = NO_ID;
    g_autofree bool *chosen =
        lookup_wildcard(profile, text) ?: lookup_function(profile, text, &first, error);
    if (!chosen)
        return NULL;
    for (uint32_t id = 0; id < profile->function_count; id++)
        functions[id] |= chosen[id];
    return first == NO_ID ? text : profile->functions[first].name;
}
