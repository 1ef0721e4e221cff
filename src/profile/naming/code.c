#include "profile/naming/code.h"

#include "profile/naming/store.h"
#include "symbols/by_address.h"
#include "symbols/held_files.h"

static const char *interned(const struct profile *profile, const char *text)
{
    return profile_text((struct profile *)profile, text);
}

/* Callgrind's files name a binary by its path alone, so only their age can tell. */
static bool was_rebuilt(const struct profile *profile, const struct module *module)
{
    return g_strcmp0(profile->engine, "callgrind") == 0 && module->path &&
           profile->path_count > 0 &&
           file_modified(module->path) > file_modified(profile->paths[0]);
}

static struct resolver *resolver_of(const struct profile *profile, uint32_t module)
{
    struct module_symbols *symbols = module_symbols_of(profile, module);
    if (!symbols->has_sought_binary && was_rebuilt(profile, &profile->modules[module]))
        symbols->has_sought_binary = true;
    return module_resolver(symbols, &profile->modules[module]);
}

/* Asks the binary about the whole function around `address`. */
static bool read_function(const struct profile *profile, uint32_t module, uint64_t address)
{
    struct resolver *resolver = resolver_of(profile, module);
    if (!resolver)
        return false;
    const struct wanted_address wanted = {.address = address};
    struct symbol_map *map = resolver_outline(resolver, &wanted, 1);
    g_array_unref(resolver_complete(resolver, map, &(enum detail){DETAIL_CALLS}, &wanted, 1));
    struct module_symbols *symbols = module_symbols_of(profile, module);
    symbols->last_used_map = symbols->maps->len;
    g_ptr_array_add(symbols->maps, map);
    return true;
}

static bool find_place(const struct profile *profile, uint32_t module, uint64_t address,
                       struct map_place *place)
{
    if (module == NO_ID || module == MARKER_MODULE || address == 0)
        return false;
    struct module_symbols *symbols = module_symbols_of(profile, module);
    return module_place(symbols, address, place) ||
           (read_function(profile, module, address) && module_place(symbols, address, place));
}

static struct byte_span generated_code(const struct module *module, uint64_t address)
{
    struct code_chunk chunk = {module->contents_address, module->contents};
    return module->kind == MODULE_GENERATED ? code_chunk_from(&chunk, address)
                                            : (struct byte_span){0};
}

bool profile_extent_at(const struct profile *profile, uint32_t module, uint64_t address,
                       struct code_extent *extent)
{
    struct map_place place;
    if (find_place(profile, module, address, &place)) {
        *extent = (struct code_extent){place.extent->start, place.extent->end, module,
                                       place.extent->symbol, place.extent->compiler};
        return true;
    }
    size_t left = module == NO_ID ? 0 : generated_code(&profile->modules[module], address).size;
    if (left > 0)
        *extent = (struct code_extent){.start = profile->modules[module].contents_address,
                                       .end = address + left,
                                       .module = module};
    return left > 0;
}

static bool is_within(const struct profile *profile, uint32_t location, uint32_t function)
{
    while (location != NO_ID && profile->locations[location].function != function)
        location = profile->locations[location].inlined_at;
    return location != NO_ID;
}

GArray *profile_function_extents(const struct profile *profile, uint32_t function)
{
    GArray *extents = g_array_new(false, false, sizeof(struct code_extent));
    uint32_t module = profile->functions[function].module;
    struct id_map starts = {0};
    for (uint32_t id = 0; id < profile->location_count; id++) {
        const struct location *location = &profile->locations[id];
        struct code_extent extent;
        if (location->module == module && is_within(profile, id, function) &&
            profile_extent_at(profile, module, location->address, &extent) &&
            id_map_intern(&starts, extent.start, extents->len) == extents->len)
            g_array_append_val(extents, extent);
    }
    id_map_deinit(&starts);
    sort_by_address((struct code_extent *)extents->data, extents->len);
    return extents;
}

struct byte_span profile_code(const struct profile *profile, uint32_t module, uint64_t address)
{
    if (module == NO_ID)
        return (struct byte_span){0};
    struct byte_span code = generated_code(&profile->modules[module], address);
    if (code.size == 0)
        code = module_saved_code(module_symbols_of(profile, module), address);
    const struct resolver *resolver = code.size == 0 ? resolver_of(profile, module) : NULL;
    if (resolver && resolver_binary(resolver)->is_decodable)
        code = binary_constant_bytes(resolver_binary(resolver), address);
    return code;
}

struct byte_span profile_extent_code(const struct profile *profile,
                                     const struct code_extent *extent)
{
    struct byte_span code = profile_code(profile, extent->module, extent->start);
    size_t size = extent->end - extent->start;
    return code.size >= size ? (struct byte_span){code.data, size} : (struct byte_span){0};
}

struct code_line profile_line_at(const struct profile *profile, uint32_t module, uint64_t address,
                                 bool outermost)
{
    struct map_place place;
    if (!find_place(profile, module, address, &place))
        return (struct code_line){0};
    struct map_frame frame = {.function = place.extent->function, .caller = NO_ID};
    if (place.frame != NO_ID)
        frame = place.map->frames[place.frame];
    while (outermost && frame.caller != NO_ID)
        frame = place.map->frames[frame.caller];
    return (struct code_line){interned(profile, place.map->functions[frame.function].name),
                              interned(profile, frame.file), frame.line};
}

const char *profile_called_symbol(const struct profile *profile, uint32_t module, uint64_t address)
{
    const char *symbol = NULL;
    if (module == NO_ID || module == MARKER_MODULE || address == 0)
        return NULL;
    struct module_symbols *symbols = module_symbols_of(profile, module);
    if (!module_call(symbols, address, &symbol) && read_function(profile, module, address))
        module_call(symbols, address, &symbol);
    return symbol;
}
