#include "profile/naming/source_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "symbols/held_files.h"

/* Whoever built a binary chose the paths in it, and may have named any file of the reader's. */
static bool is_named_like_source(const char *path)
{
    /* clang-format off */
    static const char *const endings[] = {
        "c", "cc", "cp", "cpp", "cxx", "c++", "cppm", "ixx", "i", "ii",
        "h", "hh", "hp", "hpp", "hxx", "h++", "inc", "incl", "inl", "ipp", "tcc", "tpp", "txx",
        "icc", "impl", "def", "f", "for", "ftn", "f77", "f90", "f95", "f03", "f08", "f18",
        "fpp", "fypp", "fh", "fi", "h90", "i90", "cu", "cuh", "cuf", "hip", "cl", "ispc",
        "s", "sx", "asm", "l", "ll", "y", "yy", "py", "pyx", "pxd", "pxi", "jl", "rs", "go", "d",
        "zig", "chpl", "adb", "ads", "pas", "m", "mm", NULL};
    /* clang-format on */
    const char *name = text_file_name(path);
    /* The headers of the C++ library have no ending. */
    if (!strchr(name, '.'))
        return strstr(path, "/include/") != NULL;
    g_autofree char *lower = g_ascii_strdown(name, -1);
    text_drop_suffix(lower, ".in");
    const char *dot = strrchr(lower, '.');
    return dot && g_strv_contains(endings, dot + 1);
}

/* A command that is written in Python often has no ending. */
static bool is_python_command(const char *path)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    bool has_line = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    return has_line && g_str_has_prefix(line, "#!") && strstr(line, "python");
}

static char *file_below(const char *directory, const char *path)
{
    g_autofree char *joined = g_build_filename(directory, path, NULL);
    /* What a link leads to decides. */
    g_autofree char *real = realpath(joined, NULL);
    return real && g_file_test(real, G_FILE_TEST_IS_REGULAR) &&
                   (is_named_like_source(real) || is_python_command(real))
               ? g_steal_pointer(&real)
               : NULL;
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
