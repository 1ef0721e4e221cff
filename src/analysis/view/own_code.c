#include "analysis/view/own_code.h"

#include <fnmatch.h>
#include <string.h>

#include "analysis/view/layers.h"
#include "analysis/view/packages.h"
#include "analysis/view/python_code.h"
#include "profile/busiest.h"
#include "support/array.h"
#include "support/error.h"
#include "symbols/routines.h"

#define ATTACHMENT "own code"

struct own_code {
    char **globs; /* NULL for the default. */
    bool *functions;
    uint32_t function_count, node_count; /* What the profile had when it was judged. */
    bool is_program_installed;
};

/* What is known of the files and modules, from which each function is judged. */
struct survey {
    const struct profile *profile;
    uint32_t *function_files;
    bool *is_own_file;
    bool *is_own_module;
    bool *has_own_source; /* By module. */
};

static struct survey survey_create(const struct profile *profile)
{
    struct survey survey = {
        profile, id_array_create(profile->function_count), g_new0(bool, profile->file_count + 1),
        g_new0(bool, profile->module_count + 1), g_new0(bool, profile->module_count + 1)};
    for (uint32_t id = 0; id < profile->function_count; id++)
        survey.function_files[id] = profile->functions[id].file;
    /* Assembly has lines, but no declarations. */
    for (uint32_t id = 0; id < profile->location_count; id++) {
        const struct location *location = &profile->locations[id];
        if (location->file != NO_ID && survey.function_files[location->function] == NO_ID)
            survey.function_files[location->function] = location->file;
    }
    for (uint32_t id = 0; id < profile->file_count; id++)
        survey.is_own_file[id] = !is_package_path(profile, profile->files[id].path);
    return survey;
}

static void survey_deinit(struct survey *survey)
{
    g_free(survey->function_files);
    g_free(survey->is_own_file);
    g_free(survey->is_own_module);
    g_free(survey->has_own_source);
}

/* Foreign files may name no module. */
static uint32_t module_slot(const struct profile *profile, uint32_t function)
{
    return MIN(profile->functions[function].module, profile->module_count);
}

static bool is_in_own_module(const struct survey *survey, uint32_t function)
{
    const struct function *subject = &survey->profile->functions[function];
    return survey->is_own_module[module_slot(survey->profile, function)] &&
           !(subject->flags & FUNCTION_MARKER) && !is_library_function(subject->name);
}

static void judge_functions(struct survey *survey, bool *own)
{
    const struct profile *profile = survey->profile;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        uint32_t file = survey->function_files[id];
        own[id] = file != NO_ID && survey->is_own_file[file] && is_in_own_module(survey, id);
        survey->has_own_source[module_slot(profile, id)] |= own[id];
    }
    /* Beside code with lines, that without any came from a static library. */
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (survey->function_files[id] == NO_ID &&
            (!survey->has_own_source[module_slot(profile, id)] ||
             strcmp(profile->functions[id].name, "main") == 0))
            own[id] = is_in_own_module(survey, id);
    }
}

static void judge_modules(struct survey *survey, bool counts_packages)
{
    const struct profile *profile = survey->profile;
    survey->is_own_module[profile->module_count] = true;
    for (uint32_t id = 0; id < profile->module_count; id++) {
        const struct module *module = &profile->modules[id];
        bool is_package = module->path && is_package_path(profile, module->path);
        bool is_common = module->name && is_common_library(module->name);
        survey->is_own_module[id] = is_application_module(profile, id) &&
                                    (counts_packages || !is_package) &&
                                    !(is_common && (is_package || !module->has_lines));
    }
    drop_python_internals(profile, survey->is_own_file, survey->is_own_module);
}

/* Own code in a library counts, as it may be what an interpreter or a solver loaded. */
static bool program_has_own_code(const struct profile *profile, const bool *own)
{
    const char *executable = main_executable(profile);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        uint32_t module = profile->functions[id].module;
        if (own[id] &&
            (!executable || module == NO_ID || profile->modules[module].kind != MODULE_PROGRAM ||
             !is_package_path(profile, executable)))
            return true;
    }
    return false;
}

/* Counts also meet every library that was only loaded, or that serves a common one. */
static void drop_uncalled_modules(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    g_autofree bool *is_called = g_new0(bool, profile->module_count + 1);
    bool grows = false;
    for (uint32_t id = 0; id < profile->module_count; id++)
        grows |= is_called[id] = profile->modules[id].kind == MODULE_PROGRAM;
    if (!grows || !profile_is_exact(profile))
        return;
    while (grows) {
        grows = false;
        for (const struct edge *edge = profile->edges; edge < profile->edges + profile->edge_count;
             edge++) {
            uint32_t from = profile->locations[edge->site].module,
                     to = profile->locations[edge->target].module;
            if (is_called[from] && !is_called[to] && survey->is_own_module[to])
                grows = is_called[to] = true;
        }
    }
    for (uint32_t id = 0; id < profile->module_count; id++)
        survey->is_own_module[id] &= is_called[id];
}

static void judge_by_default(struct survey *survey, struct own_code *code)
{
    const struct profile *profile = survey->profile;
    judge_modules(survey, false);
    judge_functions(survey, code->functions);
    code->is_program_installed = !program_has_own_code(profile, code->functions);
    if (!code->is_program_installed)
        return;
    for (uint32_t id = 0; id < profile->file_count; id++)
        survey->is_own_file[id] |= !strstr(profile->files[id].path, "/include/");
    judge_modules(survey, true);
    drop_uncalled_modules(survey);
    judge_functions(survey, code->functions);
}

/* The glob may leave out the folders at the start of the path. */
static bool glob_matches(const char *glob, const char *path, int flags)
{
    for (const char *rest = path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL) {
        if (fnmatch(glob, rest, flags) == 0)
            return true;
    }
    return false;
}

/* Returns whether it matches any function. A module's inlined headers do not come with it. */
static bool add_matches(struct survey *survey, const char *given, bool *own)
{
    const struct profile *profile = survey->profile;
    g_autofree char *glob = g_canonicalize_filename(given, *given == '.' ? NULL : "/");
    const char *pattern = *given == '.' || *given == '/' ? glob : glob + 1;
    for (uint32_t id = 0; id < profile->module_count; id++)
        survey->is_own_module[id] =
            id != MARKER_MODULE && glob_matches(pattern, profile->modules[id].path, 0);
    g_autofree bool *is_matched = g_new(bool, profile->file_count + 1);
    for (uint32_t id = 0; id < profile->file_count; id++)
        is_matched[id] = glob_matches(pattern, profile->files[id].path, FNM_LEADING_DIR);
    bool matches_any = false;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (is_sonde_library(profile_module_name(profile, profile->functions[id].module)))
            continue;
        uint32_t file = survey->function_files[id];
        bool is_header = file != NO_ID && !survey->is_own_file[file] &&
                         strstr(profile->files[file].path, "/include/");
        if ((file != NO_ID && is_matched[file]) ||
            (survey->is_own_module[module_slot(profile, id)] && !is_header))
            own[id] = matches_any = true;
    }
    return matches_any;
}

/* Returns a glob that matches nothing, or NULL. */
static const char *judge(struct own_code *code, const struct profile *profile)
{
    g_free(code->functions);
    code->functions = g_new0(bool, profile->function_count + 1);
    code->function_count = profile->function_count;
    code->node_count = 0;
    struct survey survey = survey_create(profile);
    const char *unmatched = NULL;
    if (!code->globs)
        judge_by_default(&survey, code);
    for (char **glob = code->globs; glob && *glob; glob++) {
        if (!add_matches(&survey, *glob, code->functions))
            unmatched = *glob;
    }
    survey_deinit(&survey);
    return unmatched;
}

static void own_code_destroy(void *pointer)
{
    struct own_code *code = pointer;
    g_strfreev(code->globs);
    g_free(code->functions);
    g_free(code);
}

bool choose_own_code(struct profile *profile, const char *const *globs, GError **error)
{
    struct own_code *code = g_new0(struct own_code, 1);
    code->globs = g_strdupv((char **)globs);
    profile_attach(profile, ATTACHMENT, code, own_code_destroy);
    const char *unmatched = judge(code, profile);
    return !unmatched || fail(error,
                              "--mine-is '%s' matches no source file or module of the profile.\n"
                              "See what it has with: sonde report --by module,file",
                              unmatched);
}

static void drop_nameless_roots(const struct profile *profile, bool *own)
{
    /* This is _start in a stripped program. */
    for (uint32_t id = 0; !profile->is_tree_estimated && id < profile->node_count; id++) {
        if (profile->nodes[id].parent != NO_ID)
            continue;
        uint32_t root = profile->locations[profile->nodes[id].location].function;
        own[root] &= !(profile->functions[root].flags & FUNCTION_NAMELESS);
    }
}

static const struct own_code *own_code_of(const struct profile *profile)
{
    static GMutex lock;
    g_mutex_lock(&lock);
    struct own_code *code = profile_attachment(profile, ATTACHMENT);
    if (!code) {
        code = g_new0(struct own_code, 1);
        profile_attach((struct profile *)profile, ATTACHMENT, code, own_code_destroy);
    }
    if (!code->functions || code->function_count != profile->function_count)
        judge(code, profile);
    if (code->node_count != profile->node_count)
        drop_nameless_roots(profile, code->functions);
    code->node_count = profile->node_count;
    g_mutex_unlock(&lock);
    return code;
}

const bool *own_functions(const struct profile *profile)
{
    return own_code_of(profile)->functions;
}

bool is_own_file(const struct profile *profile, const char *path)
{
    const bool *own = own_functions(profile);
    bool has_function = false;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (profile_file_path(profile, profile->functions[id].file) != path)
            continue;
        if (own[id])
            return true;
        has_function = true;
    }
    return !has_function && !is_package_path(profile, path);
}

bool module_has_own_code(const struct profile *profile, uint32_t module)
{
    const bool *own = own_functions(profile);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (own[id] && profile->functions[id].module == module)
            return true;
    }
    return false;
}

bool is_program_installed(const struct profile *profile)
{
    return own_code_of(profile)->is_program_installed;
}

static bool climb_inlined_calls(const struct profile *profile, uint32_t location,
                                struct own_call *call)
{
    for (; location != NO_ID; location = profile->locations[location].inlined_at) {
        if (is_own_location(profile, location)) {
            call->location = location;
            return true;
        }
        /* How the interpreter makes a call says less than where that leads. */
        if (call->callee == NO_ID ||
            !is_interpreter_module(profile, profile->locations[location].module))
            call->callee = profile->locations[location].function;
    }
    return false;
}

struct own_call own_call_of_node(const struct profile *profile, uint32_t node)
{
    struct own_call call = {NO_ID, NO_ID};
    while (node != NO_ID && !climb_inlined_calls(profile, profile->nodes[node].location, &call))
        node = profile->nodes[node].parent;
    return call;
}
