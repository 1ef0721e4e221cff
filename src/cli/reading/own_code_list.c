#include "cli/reading/own_code_list.h"

#include "analysis/view/own_code.h"
#include "support/json.h"

enum {
    MOST_SHOWN = 6
};

/* Each once, with programs first. */
static GPtrArray *own_paths(const struct profile *profile, bool of_modules)
{
    const bool *own = own_functions(profile);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *paths = g_ptr_array_new();
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *function = &profile->functions[id];
        const char *path = !of_modules                 ? profile_file_path(profile, function->file)
                           : function->module == NO_ID ? NULL
                                                       : profile->modules[function->module].path;
        bool is_program =
            of_modules && path && profile->modules[function->module].kind == MODULE_PROGRAM;
        if (own[id] && path && g_hash_table_add(seen, (void *)path))
            g_ptr_array_insert(paths, is_program ? 0 : -1, (void *)path);
    }
    return paths;
}

json_t *own_code_json(const struct profile *profile)
{
    g_autoptr(GPtrArray) modules = own_paths(profile, true);
    g_autoptr(GPtrArray) files = own_paths(profile, false);
    return json_pack("{so so}", "modules", json_texts(modules), "files", json_texts(files));
}

/* Lists the different values that `part` gives for the paths. */
static void append_parts(GString *text, const GPtrArray *paths, char *(*part)(const char *))
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned index = 0; index < paths->len; index++) {
        char *item = part(paths->pdata[index]);
        if (g_hash_table_add(seen, item) && g_hash_table_size(seen) <= MOST_SHOWN)
            g_string_append_printf(text, "%s%s", index > 0 ? ", " : "", item);
    }
    if (g_hash_table_size(seen) > MOST_SHOWN)
        g_string_append_printf(text, " and %u more", g_hash_table_size(seen) - MOST_SHOWN);
}

char *describe_own_code(const struct profile *profile)
{
    g_autoptr(GPtrArray) modules = own_paths(profile, true);
    g_autoptr(GPtrArray) files = own_paths(profile, false);
    GString *text = g_string_new(modules->len + files->len == 0 ? "None" : NULL);
    append_parts(text, modules, g_path_get_basename);
    if (files->len > 0) {
        g_string_append(text, modules->len > 0 ? ", from " : "");
        append_parts(text, files, g_path_get_basename);
        g_string_append(text, " in ");
        append_parts(text, files, g_path_get_dirname);
    }
    if (is_program_installed(profile) && modules->len > 0)
        g_string_append(text, ", as the program is an installed one");
    return g_string_free(g_string_append(text, ". Change that with --mine-is."), false);
}
