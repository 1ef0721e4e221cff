#include "analysis/view/callees.h"

#include <string.h>

#include "analysis/view/packages.h"
#include "analysis/view/python_code.h"
#include "profile/naming/code.h"
#include "profile/python_frames.h"
#include "support/short_names.h"
#include "symbols/names.h"
#include "symbols/routines.h"

#define ATTACHMENT "written callees"

struct finder {
    struct profile *profile;
    GHashTable *functions; /* From a name to its function, plus 1. */
    GStringChunk *texts;
};

static void destroy_callees(void *callees)
{
    id_map_deinit(callees);
    g_free(callees);
}

/* calloc, for one, ends with a jump to memset. */
static bool may_be_inner(const struct function *function)
{
    return function->name[0] == '_' || function->flags & FUNCTION_NAMELESS ||
           is_string_routine(function->name);
}

static uint32_t function_named(struct finder *finder, const char *name, uint32_t module)
{
    const struct profile *profile = finder->profile;
    if (g_hash_table_size(finder->functions) == 0) {
        for (uint32_t id = 0; id < profile->function_count; id++)
            g_hash_table_insert(finder->functions, (char *)profile->functions[id].name,
                                GUINT_TO_POINTER(id + 1));
    }
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(finder->functions, name));
    if (known)
        return known - 1;
    struct function fresh = {.name = name,
                             .module = module,
                             .file = NO_ID,
                             .flags = module == MARKER_MODULE ? FUNCTION_MARKER : 0};
    uint32_t id = profile_intern_function(finder->profile, fresh);
    g_hash_table_insert(finder->functions, (char *)name, GUINT_TO_POINTER(id + 1));
    return id;
}

static uint32_t find_callee(struct finder *finder, struct location site, uint32_t function)
{
    const struct profile *profile = finder->profile;
    uint32_t module = profile->functions[function].module;
    const char *symbol = profile_called_symbol(profile, site.module, site.address);
    if (symbol) {
        uint32_t named = function_named(finder, readable_name(finder->texts, symbol).name, module);
        /* If the caller's own function jumped to the library, the library's name says more. */
        if (profile->functions[named].module != site.module)
            return named;
    }
    return is_sonde_library(profile->modules[module].name)
               ? function_named(finder, "[sonde]", MARKER_MODULE)
               : function;
}

void find_written_callees(struct profile *profile)
{
    if (!profile_is_sampled(profile) || profile_attachment(profile, ATTACHMENT))
        return;
    struct id_map *callees = g_new0(struct id_map, 1);
    profile_attach(profile, ATTACHMENT, callees, destroy_callees);
    g_autofree bool *is_sonde = g_new(bool, profile->module_count);
    g_autofree bool *is_libc = g_new(bool, profile->module_count);
    for (uint32_t id = 0; id < profile->module_count; id++) {
        const char *name = profile->modules[id].name;
        is_sonde[id] = is_sonde_library(name);
        is_libc[id] = is_c_library(name) && !is_maths_library(name);
    }
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    struct finder finder = {profile, functions, texts};
    for (uint32_t id = 0; id < profile->node_count; id++) {
        struct node node = profile->nodes[id];
        uint32_t to = profile->locations[node.location].module;
        if (node.parent == NO_ID || !(is_sonde[to] || is_libc[to]))
            continue;
        uint32_t site = profile->nodes[node.parent].location;
        uint32_t from = profile->locations[site].module;
        uint32_t function = profile_real_function(profile, node.location);
        if (!is_sonde[from] && !is_libc[from] &&
            id_map_find(callees, id_pair(site, function)) == NO_ID &&
            (is_sonde[to] || may_be_inner(&profile->functions[function])))
            id_map_intern(callees, id_pair(site, function),
                          find_callee(&finder, profile->locations[site], function));
    }
}

uint32_t written_callee(const struct profile *profile, uint32_t site, uint32_t function)
{
    const struct id_map *callees = profile_attachment(profile, ATTACHMENT);
    uint32_t written = callees ? id_map_find(callees, id_pair(site, function)) : NO_ID;
    return written == NO_ID ? function : written;
}

enum detail detail_of(const struct profile *profile, const struct function *function)
{
    if (is_interpreter_module(profile, function->module))
        return DETAIL_NONE;
    /* An inner function is mostly what a decorator has put around another. */
    if (is_python_module(profile, function->module))
        return strstr(function->name, ".<locals>.") ? DETAIL_USUAL : DETAIL_OPERATION;
    return library_operation(function) ? DETAIL_OPERATION : DETAIL_USUAL;
}

/* The source has "std::vector" for the constructor std::vector::vector. */
static char *constructed_class(const struct function *function)
{
    g_autofree char *name = function->scope ? bare_function_name(function->name) : NULL;
    char *last = name ? g_strrstr(name, "::") : NULL;
    if (!last || !strchr(function->name, '('))
        return NULL;
    *last = '\0';
    const char *colon = strrchr(name, ':');
    return strcmp(colon ? colon + 1 : name, last + 2) == 0 ? g_steal_pointer(&name) : NULL;
}

char *plainer_callee_name(const struct profile *profile, const struct function *callee)
{
    const char *operation = library_operation(callee);
    if (operation)
        return g_strdup(operation);
    /* An address, or the linker's entry, says less than the library that it is in. */
    if (callee->flags & FUNCTION_NAMELESS || strcmp(callee->name, "_start") == 0)
        return g_strdup(profile_module_name(profile, callee->module));
    if (g_str_has_suffix(callee->name, "@plt")) {
        g_autofree char *target = g_strndup(callee->name, strlen(callee->name) - strlen("@plt"));
        return bare_function_name(target);
    }
    return constructed_class(callee);
}
