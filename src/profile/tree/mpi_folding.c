#include "profile/tree/mpi_folding.h"

#include <string.h>

#include "profile/loading/load_mpi.h"
#include "support/array.h"
#include "symbols/identity.h"
#include "symbols/routines.h"

/* For MPI's code that no known call leads to, such as that of its own threads. */
#define UNKNOWN_CALL "[inside MPI]"

struct folder {
    struct profile *profile;
    const char **names;     /* By function id. */
    bool *is_library;       /* By module id, like... */
    bool *is_sonde;         /* ...this. */
    uint32_t main_library;  /* The module that the calls' frames are in. */
    GHashTable *locations;  /* From a call's name to its location, plus 1. */
    GHashTable *site_names; /* From a call instruction's location to what it calls, if one thing. */
    struct id_map calls;    /* From a parent and a location to the node that stands for them. */
};

static bool *find_modules(const struct profile *profile, bool (*is_wanted)(const char *name))
{
    bool *found = g_new0(bool, profile->module_count + 1);
    for (uint32_t module = 0; module < profile->module_count; module++)
        found[module] = is_wanted(profile->modules[module].name);
    return found;
}

const char **mpi_function_names(const struct profile *profile)
{
    g_autofree bool *is_library = find_modules(profile, is_mpi_library);
    g_autofree const char **names = g_new0(const char *, profile->function_count + 1);
    bool has_any = false;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *function = &profile->functions[id];
        if (function->module != NO_ID && is_library[function->module])
            names[id] = mpi_c_name(function->name);
        has_any |= names[id] != NULL;
    }
    return has_any ? g_steal_pointer(&names) : NULL;
}

/* That of the C functions has the shortest name: libmpi.so beside libmpi_mpifh.so. */
static uint32_t find_main_library(const struct folder *folder)
{
    const struct module *modules = folder->profile->modules;
    uint32_t best = NO_ID;
    size_t least = SIZE_MAX;
    for (uint32_t id = 0; id < folder->profile->module_count; id++) {
        if (!folder->is_library[id])
            continue;
        const char *name = modules[id].name;
        size_t length = g_str_has_prefix(name, "libmpi") ? strcspn(name, ".-") : SIZE_MAX - 1;
        if (length < least) {
            least = length;
            best = id;
        }
    }
    return best;
}

static uint32_t find_function(const struct folder *folder, const char *name)
{
    struct profile *profile = folder->profile;
    for (uint32_t id = 0; id < profile->function_count; id++) {
        if (profile->functions[id].module == folder->main_library &&
            strcmp(profile->functions[id].name, name) == 0)
            return id;
    }
    return profile_intern_function(profile, (struct function){.name = name,
                                                              .module = folder->main_library,
                                                              .file = NO_ID,
                                                              .identity = IDENTITY_NAME});
}

static uint32_t call_location(const struct folder *folder, const char *name)
{
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(folder->locations, name));
    if (known)
        return known - 1;
    uint32_t location = profile_intern_location(
        folder->profile, (struct location){.module = folder->main_library,
                                           .function = find_function(folder, name),
                                           .file = NO_ID,
                                           .inlined_at = NO_ID});
    g_hash_table_insert(folder->locations, (char *)name, GUINT_TO_POINTER(location + 1));
    return location;
}

static void note_site_names(const struct folder *folder, const struct mpi_data *data)
{
    for (uint32_t id = 0; data && id < data->cost_count; id++) {
        void *key = GUINT_TO_POINTER(data->costs[id].location), *known;
        const char *call = data->costs[id].call;
        if (!g_hash_table_lookup_extended(folder->site_names, key, NULL, &known))
            g_hash_table_insert(folder->site_names, key, (char *)call);
        else if (known && known != call)
            g_hash_table_insert(folder->site_names, key, NULL);
    }
}

/* The name of the call that `node` enters, or NULL. An MPI function may have jumped on to an inner
 * one, and a sample may have come in the sampler's wrapper; then its site tells. */
static const char *entered_call(const struct folder *folder, struct node node)
{
    const struct profile *profile = folder->profile;
    uint32_t module = profile->locations[node.location].module;
    bool is_library = module != NO_ID && folder->is_library[module];
    const char *name = is_library && folder->names
                           ? folder->names[profile_real_function(profile, node.location)]
                           : NULL;
    if (name || node.parent == NO_ID)
        return name ?: is_library ? UNKNOWN_CALL : NULL;
    if (!is_library && (module == NO_ID || !folder->is_sonde[module]))
        return NULL;
    const char *site = g_hash_table_lookup(folder->site_names,
                                           GUINT_TO_POINTER(profile->nodes[node.parent].location));
    return site ?: is_library ? UNKNOWN_CALL : NULL;
}

static bool is_callback(const struct profile *profile, struct node call, uint32_t location)
{
    uint32_t module = profile->locations[location].module;
    if (module == NO_ID || module == MARKER_MODULE)
        return false;
    const struct module *code = &profile->modules[module];
    return code->kind == MODULE_PROGRAM ||
           (call.parent != NO_ID && !is_c_library(code->name) &&
            module == profile->locations[profile->nodes[call.parent].location].module);
}

static void fold_nodes(struct folder *folder)
{
    struct profile *profile = folder->profile;
    struct node *nodes = profile->nodes;
    uint32_t unknown = call_location(folder, UNKNOWN_CALL);
    g_autofree uint32_t *targets = id_array_create(profile->node_count);
    g_autofree bool *is_in_call = g_new0(bool, profile->node_count + 1);
    g_autofree bool *is_inner = g_new0(bool, profile->node_count + 1);
    for (uint32_t id = 0; id < profile->node_count; id++) {
        struct node node = nodes[id];
        uint32_t parent = node.parent = node.parent == NO_ID ? NO_ID : targets[node.parent];
        const char *name = entered_call(folder, node);
        bool is_below_call = parent != NO_ID && is_in_call[parent];
        if (is_below_call && !is_callback(profile, nodes[parent], node.location)) {
            /* C++'s bindings, for one, have no C name, but lead to a function that has. */
            is_inner[id] = nodes[parent].location != unknown || !name || *name == '[';
            node = nodes[parent];
        }
        if (name && !is_inner[id])
            node.location = call_location(folder, name);
        is_in_call[id] = name || is_inner[id];
        nodes[id] = node;
        targets[id] = is_in_call[id]
                          ? id_map_intern(&folder->calls, id_pair(node.parent, node.location), id)
                          : id;
    }
    struct costs *costs = &profile->stack_costs;
    /* Rows are not joined, as samples of running and of sleeping must stay apart. */
    for (size_t row = 0; row < costs->count; row++) {
        if (is_inner[costs->items[row]] && !profile_is_sampled(profile))
            costs->tallies[row] = 0;
        costs->items[row] = targets[costs->items[row]];
    }
}

void fold_mpi_calls(struct profile *profile, bool keeps_internals)
{
    g_autofree bool *is_library = find_modules(profile, is_mpi_library);
    g_autofree bool *is_sonde = find_modules(profile, is_sonde_library);
    struct folder folder = {.profile = profile, .is_library = is_library, .is_sonde = is_sonde};
    struct mpi_data *data = (struct mpi_data *)profile_mpi(profile);
    folder.main_library = find_main_library(&folder);
    bool has_library = folder.main_library != NO_ID;
    if (!has_library && !data)
        return;
    folder.main_library = has_library ? folder.main_library : MARKER_MODULE;
    folder.names = mpi_function_names(profile);
    folder.locations = g_hash_table_new(g_str_hash, g_str_equal);
    folder.site_names = g_hash_table_new(NULL, NULL);
    note_site_names(&folder, data);
    if (has_library && !keeps_internals && !profile->is_tree_estimated && profile->node_count > 0)
        fold_nodes(&folder);
    for (uint32_t id = 0; data && id < data->cost_count; id++) {
        struct mpi_cost *cost = &data->costs[id];
        struct node node = {cost->node, call_location(&folder, cost->call)};
        cost->node =
            id_map_intern(&folder.calls, id_pair(node.parent, node.location), profile->node_count);
        if (cost->node == profile->node_count)
            array_append(profile->nodes, profile->node_count, node);
    }
    id_map_deinit(&folder.calls);
    g_hash_table_unref(folder.site_names);
    g_hash_table_unref(folder.locations);
    g_free(folder.names);
}
