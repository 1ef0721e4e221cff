/* Moves what the symbol maps say into the model. */
#include "profile/naming/batch.h"
#include "profile/perf_maps.h"
#include "profile/python_frames.h"
#include "support/array.h"
#include "symbols/names.h"
#include "symbols/routines.h"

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
                     (function->flags & MAP_OPENMP_BODY ? FUNCTION_OPENMP_BODY : 0) |
                     (function->flags & MAP_TWINS ? FUNCTION_TWINS : 0);
    uint32_t id = profile_intern_function(
        translation->profile, (struct function){function->name, function->symbol, function->scope,
                                                module, model_file(translation, function->file),
                                                function->line, flags, function->identity});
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
    g_autofree char *name = g_strdup_printf("[in %s]", module->name ? module->name : "unknown");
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
        if (location.function != NO_ID || is_python_module(profile, location.module))
            continue;
        if (profile->modules[location.module].kind == MODULE_GENERATED) {
            location.function = generated_function(profile, location.module, location.address);
        } else if (!place->map) {
            location.function = whole_module(profile, location.module);
        } else if (batch->routines[id] ||
                   is_sonde_library(profile->modules[location.module].name)) {
            /* sonde's own lines would only bring its source into the profile and the page. */
            const char *name =
                batch->routines[id] ?: place->map->functions[place->extent->function].name;
            location.function =
                profile_intern_function(profile, (struct function){.name = name,
                                                                   .symbol = place->extent->symbol,
                                                                   .module = location.module,
                                                                   .file = NO_ID,
                                                                   .identity = IDENTITY_NAME});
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

enum passage {
    PASSAGE_CALL,
    PASSAGE_WITHIN,       /* From one piece of a function to another. */
    PASSAGE_FROM_INLINED, /* From the inlined beginning of a function to the rest of it. */
};

static enum passage judge_passage(const struct batch *batch, uint32_t site, uint32_t target)
{
    const struct profile *profile = batch->profile;
    const struct map_extent *from = batch->places[site].extent, *to = batch->places[target].extent;
    if (!from || !to)
        return PASSAGE_CALL;
    const struct location *caller = &profile->locations[site];
    uint32_t callee = profile_real_function(profile, target);
    bool is_inlined = caller->inlined_at != NO_ID, is_same = caller->function == callee;
    if (batch->routines[target])
        return is_same && !is_inlined ? PASSAGE_WITHIN : PASSAGE_CALL;
    bool is_inside = profile_real_function(profile, site) == callee;
    if ((!is_same && !is_inside) || !from->symbol || !to->symbol)
        return PASSAGE_CALL;
    /* See symbols/debug_twins.h. */
    bool is_twin = (profile->functions[callee].flags & FUNCTION_TWINS) &&
                   from->end - from->start < to->end - to->start;
    if (!is_inlined)
        return is_twin || symbol_continues(from->symbol, to->symbol) ? PASSAGE_WITHIN
                                                                     : PASSAGE_CALL;
    enum piece entered = symbol_piece(to->symbol);
    if (is_inside && entered == PIECE_BLOCKS)
        return PASSAGE_WITHIN;
    return is_same && entered == PIECE_PART ? PASSAGE_FROM_INLINED : PASSAGE_CALL;
}

/* The instruction that enters the rest becomes the call that the source has. */
static void move_to_caller(struct profile *profile, uint32_t site)
{
    struct location *location = &profile->locations[site];
    uint64_t address = location->address;
    *location = profile->locations[location->inlined_at];
    location->address = address;
}

void fold_inner_calls(struct batch *batch)
{
    struct profile *profile = batch->profile;
    g_autofree bool *must_move = g_new0(bool, batch->location_count);
    for (uint32_t id = 0; id < profile->node_count; id++) {
        struct node *node = &profile->nodes[id];
        if (node->parent == NO_ID)
            continue;
        const struct node *parent = &profile->nodes[node->parent];
        enum passage passage = judge_passage(batch, parent->location, node->location);
        must_move[parent->location] |= passage == PASSAGE_FROM_INLINED;
        if (passage == PASSAGE_WITHIN)
            node->parent = parent->parent;
    }
    g_autofree bool *is_inner = g_new(bool, profile->edge_count);
    for (uint32_t id = 0; id < profile->edge_count; id++) {
        struct edge *edge = &profile->edges[id];
        enum passage passage = judge_passage(batch, edge->site, edge->target);
        must_move[edge->site] |= passage == PASSAGE_FROM_INLINED;
        is_inner[id] = edge->is_inner = passage == PASSAGE_WITHIN;
    }
    costs_drop_items(&profile->call_costs, is_inner);
    for (uint32_t site = 0; site < batch->location_count; site++) {
        if (must_move[site])
            move_to_caller(profile, site);
    }
}
