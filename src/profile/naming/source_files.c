#include "profile/naming/source_files.h"

#include <string.h>
#include <sys/stat.h>

#include "symbols/held_files.h"

static char *file_below(const char *directory, const char *path)
{
    g_autofree char *joined = g_build_filename(directory, path, NULL);
    return g_file_test(joined, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&joined) : NULL;
}

char *find_source_file(const struct profile *profile, const char *path,
                       const GPtrArray *directories)
{
    char *found = NULL;
    for (const char *tail = path; directories && tail && *tail; tail = strchr(tail + 1, '/')) {
        for (unsigned index = 0; !found && index < directories->len; index++)
            found = file_below(directories->pdata[index], tail);
    }
    if (!found && profile->directory && !g_path_is_absolute(path))
        found = file_below(profile->directory, path);
    return found ? found : file_below("", path);
}

GBytes *read_source_file(const char *path, uint64_t size_limit)
{
    struct stat status;
    char *text;
    size_t size;
    if (stat(path, &status) != 0 || status.st_size == 0 || (uint64_t)status.st_size > size_limit ||
        !g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    return g_bytes_new_take(text, size);
}

bool is_newer_than_build(const char *path, const struct module *module)
{
    /* Foreign formats do not say when the binary was built; the one that is there now may. */
    uint64_t built = module->modified ? module->modified
                     : module->path   ? file_modified(module->path)
                                      : 0;
    return built != 0 && file_modified(path) > built;
}
