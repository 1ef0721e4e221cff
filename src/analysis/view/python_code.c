#include "analysis/view/python_code.h"

#include <string.h>

#include "base/text.h"
#include "profile/python_frames.h"
#include "support/prefixes.h"

bool is_interpreter_module(const struct profile *profile, uint32_t module)
{
    const char *name = profile_module_name(profile, module);
    return name && has_python_frames(profile) &&
           (strcmp(name, "python") == 0 ||
            has_any_prefix(name, (const char *const[]){"python3", "libpython3", NULL}));
}

static bool is_in_standard_library(const char *path)
{
    return g_str_has_prefix(path, "<frozen ") ||
           ((strstr(path, "/lib/python3.") || strstr(path, "/lib64/python3.")) &&
            !strstr(path, "-packages/"));
}

/* By its functions, since people call their own files "spammodule.c" too. */
static bool is_generated_wrapper(const struct function *function, const char *path)
{
    static const char *const generated[] = {"f2py_rout_", "f2pywrap", "f2pyinit", "__pyx_",
                                            "__Pyx_",     "SWIG_",    NULL};
    /* People write a _wrap_index too, so SWIG's are known by their file's name as well. */
    if (g_str_has_prefix(function->name, "_wrap_"))
        return strstr(text_file_name(path), "_wrap.c") != NULL;
    /* Cython can be told to give the lines of its input. */
    return has_any_prefix(function->name, generated) && !g_str_has_suffix(path, ".pyx") &&
           !g_str_has_suffix(path, ".py");
}

static void drop_wrappers(const struct profile *profile, bool *is_own)
{
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *function = &profile->functions[id];
        if (function->file != NO_ID &&
            is_generated_wrapper(function, profile->files[function->file].path))
            is_own[function->file] = false;
    }
}

/* Libraries make code under such names as "<string>", but so does `python -c`. */
static void drop_files(const struct profile *profile, bool *is_own)
{
    for (uint32_t id = 0; id < profile->file_count; id++)
        is_own[id] &= !is_in_standard_library(profile->files[id].path);
    bool has_script = false;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        uint32_t file = profile->functions[id].file;
        has_script |= is_python_module(profile, profile->functions[id].module) && file != NO_ID &&
                      is_own[file] && *profile->files[file].path != '<';
    }
    for (uint32_t id = 0; has_script && id < profile->file_count; id++)
        is_own[id] &= *profile->files[id].path != '<';
}

/* An extension without lines of one's own says less than the line of Python that called it. */
static void drop_modules(const struct profile *profile, const bool *is_own_file, bool *is_own)
{
    g_autofree bool *has_own_lines = g_new0(bool, profile->module_count + 1);
    for (uint32_t id = 0; id < profile->location_count; id++) {
        const struct location *place = &profile->locations[id];
        if (place->module != NO_ID && place->file != NO_ID)
            has_own_lines[place->module] |= is_own_file[place->file];
    }
    g_autofree bool *is_in_python = g_new(bool, profile->node_count + 1);
    for (uint32_t id = 0; id < profile->node_count; id++) {
        struct node node = profile->nodes[id];
        uint32_t module = profile->locations[node.location].module;
        is_in_python[id] = is_python_module(profile, module) ||
                           (node.parent != NO_ID && is_in_python[node.parent]);
        if (is_in_python[id] && module != NO_ID && profile->modules[module].kind == MODULE_FILE)
            is_own[module] &= has_own_lines[module];
    }
    for (uint32_t id = 0; id < profile->module_count; id++) {
        const char *path = profile->modules[id].path;
        is_own[id] &=
            !is_interpreter_module(profile, id) && !(path && is_in_standard_library(path));
    }
}

void drop_python_internals(const struct profile *profile, bool *is_own_file, bool *is_own_module)
{
    if (!has_python_frames(profile))
        return;
    drop_files(profile, is_own_file);
    drop_wrappers(profile, is_own_file);
    drop_modules(profile, is_own_file, is_own_module);
}
