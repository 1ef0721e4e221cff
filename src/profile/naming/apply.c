/* Moves what the symbol maps say into the model. */
#include "profile/naming/batch.h"
#include "support/array.h"

/* The model's ids for the things of the maps, by their addresses. */
struct translation {
    struct profile *profile;
    struct id_map files, functions, call_sites;
};

static uint32_t model_file(struct translation *translation, const char *path)
{
    uint32_t known = path ? id_map_find(&translation->files, (uintptr_t)path) : NO_ID;
    if (known != NO_ID || !path)
        return known;
    return id_map_intern(&translation->files, (uintptr_t)path,
                         profile_intern_file(translation->profile, path));
}

static uint32_t model_function(struct translation *translation, uint32_t module,
                               const struct map_function *function)
{
    uint32_t known = id_map_find(&translation->functions, (uintptr_t)function);
    if (known != NO_ID)
        return known;
    uint32_t flags = (function->flags & MAP_NAMELESS ? FUNCTION_NAMELESS : 0) |
                     (function->flags & MAP_OPENMP_BODY ? FUNCTION_OPENMP_BODY : 0);
    uint32_t id = profile_intern_function(
        translation->profile,
        (struct function){function->name, function->symbol, function->scope, module,
                          model_file(translation, function->file), function->line, flags});
    return id_map_intern(&translation->functions, (uintptr_t)function, id);
}

static void set_line(struct translation *translation, const struct symbol_map *map,
                     const struct map_frame *frame, struct location *location)
{
    location->function =
        model_function(translation, location->module, &map->functions[frame->function]);
    location->file = model_file(translation, frame->file);
    location->line = frame->line;
}

/* The location of the inlined call `frame`, made with those around it, outermost first. */
static uint32_t call_site(struct translation *translation, uint32_t module,
                          const struct symbol_map *map, uint32_t frame)
{
    g_autofree uint32_t *missing = NULL;
    uint32_t missing_count = 0, site = NO_ID;
    while (frame != NO_ID && (site = id_map_find(&translation->call_sites,
                                                 (uintptr_t)&map->frames[frame])) == NO_ID) {
        array_append(missing, missing_count, frame);
        frame = map->frames[frame].caller;
    }
    while (missing_count > 0) {
        const struct map_frame *call = &map->frames[missing[--missing_count]];
        struct location location = {.module = module, .inlined_at = site};
        set_line(translation, map, call, &location);
        site = profile_intern_location(translation->profile, location);
        id_map_intern(&translation->call_sites, (uintptr_t)call, site);
    }
    return site;
}

/* Without its symbols, nothing tells where one of a module's functions ends. */
static uint32_t whole_module(struct profile *profile, uint32_t id)
{
    const struct module *module = &profile->modules[id];
    g_autofree char *name =
        module->kind == MODULE_GENERATED
            ? g_strdup("[generated code]")
            : g_strdup_printf("[in %s]", module->name ? module->name : "unknown");
    return profile_intern_function(
        profile,
        (struct function){.name = name, .module = id, .file = NO_ID, .flags = FUNCTION_NAMELESS});
}

static uint32_t count_map_functions(const struct batch *batch)
{
    uint32_t count = 0;
    for (unsigned index = 0; index < batch->jobs->len; index++) {
        const GPtrArray *maps = ((struct module_job *)batch->jobs->pdata[index])->symbols->maps;
        for (unsigned map = 0; map < maps->len; map++)
            count += ((struct symbol_map *)maps->pdata[map])->function_count;
    }
    return MIN(count, batch->location_count);
}

void apply_names(struct batch *batch)
{
    struct profile *profile = batch->profile;
    struct translation translation = {.profile = profile};
    uint32_t expected = count_map_functions(batch);
    id_map_reserve(&translation.functions, expected);
    profile_expect_functions(profile, expected);
    for (uint32_t id = 0; id < batch->location_count; id++) {
        struct location location = profile->locations[id];
        const struct map_place *place = &batch->places[id];
        if (location.function != NO_ID)
            continue;
        if (!place->map) {
            location.function = whole_module(profile, location.module);
        } else if (batch->routines[id]) {
            location.function =
                profile_intern_function(profile, (struct function){.name = batch->routines[id],
                                                                   .symbol = place->extent->symbol,
                                                                   .module = location.module,
                                                                   .file = NO_ID});
        } else if (place->frame == NO_ID && id > 0 && place[-1].frame == NO_ID &&
                   place[-1].extent == place->extent) {
            location.function = profile->locations[id - 1].function; /* By far the commonest. */
        } else if (place->frame == NO_ID) {
            location.function = model_function(&translation, location.module,
                                               &place->map->functions[place->extent->function]);
        } else {
            const struct map_frame *frame = &place->map->frames[place->frame];
            set_line(&translation, place->map, frame, &location);
            location.inlined_at =
                call_site(&translation, location.module, place->map, frame->caller);
        }
        if (place->map && place->map->has_lines)
            profile->modules[location.module].has_lines = true;
        profile->locations[id] = location;
    }
    id_map_deinit(&translation.files);
    id_map_deinit(&translation.functions);
    id_map_deinit(&translation.call_sites);
}

static bool is_inner_call(const struct batch *batch, uint32_t site, uint32_t target)
{
    const struct map_extent *from = batch->places[site].extent, *to = batch->places[target].extent;
    if (!from || !to || !(batch->routines[target] || (to->flags & EXTENT_FRAGMENT)))
        return false;
    const struct location *locations = batch->profile->locations;
    return (batch->routines[target] || from->start != to->start) &&
           locations[site].inlined_at == NO_ID &&
           locations[site].function ==
               locations[profile_outermost(batch->profile, target)].function;
}

void fold_inner_calls(struct batch *batch)
{
    struct profile *profile = batch->profile;
    for (uint32_t id = 0; id < profile->node_count; id++) {
        struct node *node = &profile->nodes[id];
        if (node->parent != NO_ID &&
            is_inner_call(batch, profile->nodes[node->parent].location, node->location))
            node->parent = profile->nodes[node->parent].parent;
    }
    g_autofree bool *is_inner = g_new(bool, profile->edge_count);
    for (uint32_t id = 0; id < profile->edge_count; id++)
        is_inner[id] = is_inner_call(batch, profile->edges[id].site, profile->edges[id].target);
    costs_drop_items(&profile->call_costs, is_inner);
}
