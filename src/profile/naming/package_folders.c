#include "profile/naming/package_folders.h"

#include <string.h>

static bool has_package_mark(const char *folder)
{
    static const char *const marks[] = {"conda-meta", ".spack/spec.json", "easybuild/reprod"};
    for (size_t index = 0; index < G_N_ELEMENTS(marks); index++) {
        g_autofree char *path = g_strconcat(folder, marks[index], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

/* The module netcdf/4.9 is installed in netcdf/4.9 or netcdf-4.9, in either letter case. */
static bool is_of_loaded_module(const char *folder)
{
    g_autofree char *path = g_strdelimit(g_ascii_strdown(folder, -1), "-", '/');
    g_auto(GStrv) modules = g_strsplit(g_getenv("LOADEDMODULES") ?: "", ":", 0);
    for (char **module = modules; *module; module++) {
        g_autofree char *name = g_strdelimit(g_ascii_strdown(*module, -1), "-", '/');
        g_autofree char *ending = g_strconcat("/", name, "/", NULL);
        if (*name && g_str_has_suffix(path, ending))
            return true;
    }
    return false;
}

static void search_above(struct symbols_file *file, const struct profile *profile, const char *path,
                         GHashTable *seen)
{
    /* Sources are many and file servers slow, so only what looks installed is followed. */
    if (!path || *path != '/' ||
        !(strstr(path, "/lib") || strstr(path, "/include/") || strstr(path, "/bin/")))
        return;
    for (const char *end = path; (end = strchr(end + 1, '/'));) {
        char *folder = g_strndup(path, (size_t)(end + 1 - path));
        if (g_hash_table_add(seen, folder) && !is_in_package_folder(profile, folder) &&
            (has_package_mark(folder) || is_of_loaded_module(folder))) {
            g_ptr_array_add(symbol_store_of(profile)->package_folders, g_strdup(folder));
            save_package_folder(file, folder);
        }
    }
}

void save_package_folders(struct symbols_file *file, const struct profile *profile)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t id = 0; id < profile->module_count; id++)
        search_above(file, profile, profile->modules[id].path, seen);
    for (uint32_t id = 0; id < profile->file_count; id++)
        search_above(file, profile, profile->files[id].path, seen);
}

bool is_in_package_folder(const struct profile *profile, const char *path)
{
    const GPtrArray *folders = symbol_store_of(profile)->package_folders;
    for (unsigned index = 0; index < folders->len; index++) {
        if (g_str_has_prefix(path, folders->pdata[index]))
            return true;
    }
    return false;
}
