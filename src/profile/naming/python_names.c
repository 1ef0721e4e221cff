/* Names the locations of the module [Python]. */
#include "profile/naming/batch.h"
#include "profile/naming/source.h"
#include "profile/python_frames.h"
#include "recording/python_records.h"
#include "symbols/identity.h"
#include "symbols/python_scopes.h"

static bool is_unnamed_python(const struct profile *profile, const struct location *location)
{
    return location->function == NO_ID && is_python_module(profile, location->module);
}

/* Python leaves a path as it was typed, with its dots. */
static uint32_t intern_script(struct profile *profile, const char *path)
{
    g_autofree char *plain = path && *path == '/' ? g_canonicalize_filename(path, NULL) : NULL;
    return profile_intern_file(profile, plain ?: path);
}

static char *qualified_name(const struct profile *profile, GHashTable *scopes_by_file,
                            const struct recorded_function *function, uint32_t file)
{
    if (!function->name || function->is_qualified)
        return g_strdup(function->name);
    struct python_scopes *scopes = g_hash_table_lookup(scopes_by_file, GUINT_TO_POINTER(file));
    if (!scopes) {
        const struct source_text *source = profile_source(profile, file);
        scopes = python_scopes_create(source->lines,
                                      source->state == SOURCE_SUSPECT ? 0 : source->line_count);
        g_hash_table_insert(scopes_by_file, GUINT_TO_POINTER(file), scopes);
    }
    return python_qualified_name(scopes, function->name, function->first_line);
}

void name_python_frames(struct profile *profile)
{
    if (!has_python_frames(profile))
        return;
    struct location *end = profile->locations + profile->location_count;
    /* Whether a source fits the run is judged from all of its lines, so those come first. */
    for (struct location *place = profile->locations; place < end; place++) {
        if (!is_unnamed_python(profile, place))
            continue;
        place->file = intern_script(
            profile, python_function_find(profile, python_function_at(place->address)).file);
        place->line = place->file == NO_ID ? 0 : python_line_at(place->address);
    }
    g_autoptr(GHashTable) scopes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)python_scopes_destroy);
    for (struct location *place = profile->locations; place < end; place++) {
        if (!is_unnamed_python(profile, place))
            continue;
        uint64_t key = python_function_at(place->address);
        struct recorded_function function = python_function_find(profile, key);
        g_autofree char *name = qualified_name(profile, scopes, &function, place->file);
        place->function = profile_intern_function(
            profile, (struct function){.name = name,
                                       .module = place->module,
                                       .file = place->file,
                                       .line = function.first_line,
                                       .identity = name ? identity_with_number(0, key) : 0});
    }
}
