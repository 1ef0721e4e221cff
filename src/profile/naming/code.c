#include "profile/naming/code.h"

#include "profile/naming/store.h"
#include "support/array.h"
#include "symbols/by_address.h"
#include "symbols/held_files.h"

enum {
    READS_PER_READ_AHEAD = 2
};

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

/* The addresses of the module's locations, sorted. */
static struct wanted_address *located_addresses(const struct profile *profile, uint32_t module,
                                                uint32_t *count)
{
    struct wanted_address *located = NULL;
    for (uint32_t id = 0; id < profile->location_count; id++) {
        const struct location *location = &profile->locations[id];
        if (location->module == module && location->address != 0)
            array_append(located, *count, (struct wanted_address){.address = location->address});
    }
    sort_by_address(located, *count);
    return located;
}

/* Adds an address from each of the profile's next unread functions after the one wanted. */
static void read_ahead(const struct profile *profile, uint32_t module, GArray *wanted,
                       uint32_t limit)
{
    struct module_symbols *symbols = module_symbols_of(profile, module);
    if (!symbols->located)
        symbols->located = located_addresses(profile, module, &symbols->located_count);
    const struct wanted_address *located = symbols->located;
    uint32_t count = symbols->located_count;
    uint64_t address = g_array_index(wanted, struct wanted_address, 0).address;
    struct address_range function = resolver_function_at(symbols->resolver, address);
    size_t first = count_below(located, count, function.start);
    for (size_t step = 0; step < count && wanted->len <= limit; step++) {
        const struct wanted_address *next = &located[(first + step) % count];
        if (next->address >= function.start && next->address < function.end)
            continue;
        function = resolver_function_at(symbols->resolver, next->address);
        const char *unused;
        if (!module_call(symbols, function.start, &unused))
            g_array_append_vals(wanted, next, 1);
    }
    sort_by_address((struct wanted_address *)wanted->data, wanted->len);
}

/* Asks the binary about the whole function around `address`. Each question walks the debug data of
 * a whole source file, so it covers more functions the more have been asked about. */
static bool read_function(const struct profile *profile, uint32_t module, uint64_t address)
{
    struct resolver *resolver = resolver_of(profile, module);
    if (!resolver)
        return false;
    struct module_symbols *symbols = module_symbols_of(profile, module);
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(struct wanted_address));
    g_array_append_vals(batch, &(struct wanted_address){.address = address}, 1);
    if (symbols->late_function_count >= READS_PER_READ_AHEAD)
        read_ahead(profile, module, batch, symbols->late_function_count / READS_PER_READ_AHEAD);

    const struct wanted_address *wanted = (struct wanted_address *)batch->data;
    struct symbol_map *map = resolver_outline(resolver, wanted, batch->len);
    g_autofree enum detail *details = g_new(enum detail, map->extent_count + 1);
    for (uint32_t extent = 0; extent < map->extent_count; extent++)
        details[extent] = DETAIL_CALLS;
    g_array_unref(resolver_complete(resolver, map, details, wanted, batch->len));
    symbols->late_function_count += batch->len;
    symbols->last_used_map = symbols->maps->len;
    g_ptr_array_add(symbols->maps, map);
    return true;
}

static bool is_address(uint32_t module, uint64_t address)
{
    return module != NO_ID && module != MARKER_MODULE && address != 0;
}

static bool find_place(const struct profile *profile, uint32_t module, uint64_t address,
                       struct map_place *place)
{
    if (!is_address(module, address))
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
    if (!is_address(module, address))
        return false;
    const struct map_extent *known = module_extent(module_symbols_of(profile, module), address);
    if (known) {
        *extent = (struct code_extent){known->start, known->end, module, known->symbol};
        return true;
    }
    struct resolver *resolver = resolver_of(profile, module);
    if (resolver) {
        struct address_range bounds = resolver_function_at(resolver, address);
        *extent = (struct code_extent){bounds.start, bounds.end, module,
                                       resolver_symbol_at(resolver, address)};
        return true;
    }
    size_t left = generated_code(&profile->modules[module], address).size;
    if (left > 0)
        *extent = (struct code_extent){profile->modules[module].contents_address, address + left,
                                       module, NULL};
    return left > 0;
}

const char *profile_compiler_at(const struct profile *profile, uint32_t module, uint64_t address)
{
    struct map_place place;
    return find_place(profile, module, address, &place) ? place.extent->compiler : NULL;
}

struct byte_span profile_code(const struct profile *profile, uint32_t module, uint64_t address)
{
    if (module == NO_ID || profile->modules[module].foreign_architecture)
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

static struct code_line line_of_frame(const struct profile *profile, const struct symbol_map *map,
                                      struct map_frame frame)
{
    return (struct code_line){interned(profile, map->functions[frame.function].name),
                              interned(profile, frame.file), frame.line};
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
    return line_of_frame(profile, place.map, frame);
}

uint32_t profile_inlined_lines(const struct profile *profile, uint32_t module, uint64_t address,
                               struct code_line *lines, uint32_t limit)
{
    struct map_place place;
    if (!find_place(profile, module, address, &place))
        return 0;
    uint32_t depth = 0;
    for (uint32_t frame = place.frame; frame != NO_ID; frame = place.map->frames[frame].caller)
        depth++;
    for (uint32_t frame = place.frame, level = depth; level-- > 0;
         frame = place.map->frames[frame].caller) {
        if (level < limit)
            lines[level] = line_of_frame(profile, place.map, place.map->frames[frame]);
    }
    return MIN(depth, limit);
}

const char *profile_called_symbol(const struct profile *profile, uint32_t module, uint64_t address)
{
    const char *symbol = NULL;
    if (!is_address(module, address))
        return NULL;
    struct module_symbols *symbols = module_symbols_of(profile, module);
    if (!module_call(symbols, address, &symbol) && read_function(profile, module, address))
        module_call(symbols, address, &symbol);
    return symbol;
}
