#include "profile/naming/store.h"

#include "profile/naming/map_codec.h"
#include "profile/naming/saved.h"
#include "support/array.h"
#include "support/parallel.h"
#include "symbols/by_address.h"
#include "symbols/held_files.h"

#define ATTACHMENT "symbols"

static struct module_symbols *module_symbols_create(void)
{
    struct module_symbols *symbols = g_new0(struct module_symbols, 1);
    symbols->packed_maps = g_array_new(false, false, sizeof(struct packed));
    symbols->packed_code = g_array_new(false, false, sizeof(struct packed));
    symbols->maps = g_ptr_array_new_with_free_func((GDestroyNotify)symbol_map_destroy);
    symbols->chunks = g_array_new(false, false, sizeof(struct code_chunk));
    symbols->buffers = g_ptr_array_new_with_free_func(g_free);
    return symbols;
}

static void module_symbols_destroy(void *data)
{
    struct module_symbols *symbols = data;
    g_array_unref(symbols->packed_maps);
    g_array_unref(symbols->packed_code);
    g_ptr_array_unref(symbols->maps);
    g_free(symbols->located);
    g_array_unref(symbols->chunks);
    g_ptr_array_unref(symbols->buffers);
    g_clear_pointer(&symbols->resolver, resolver_destroy);
    g_clear_pointer(&symbols->variables, variable_table_destroy);
    g_free(symbols);
}

static void symbol_store_destroy(void *data)
{
    struct symbol_store *store = data;
    g_ptr_array_unref(store->modules);
    g_ptr_array_unref(store->files);
    g_array_unref(store->unclaimed);
    g_hash_table_unref(store->saved_sources);
    g_ptr_array_unref(store->package_folders);
    g_free(store);
}

static struct symbol_store *attach_store(struct profile *profile, struct profile *library)
{
    struct symbol_store *store = g_new(struct symbol_store, 1);
    *store = (struct symbol_store){
        .modules = g_ptr_array_new_with_free_func(library ? NULL : module_symbols_destroy),
        .files = g_ptr_array_new_with_free_func(g_free),
        .unclaimed = g_array_new(false, false, sizeof(struct saved_part)),
        .saved_sources = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .package_folders = g_ptr_array_new_with_free_func(g_free),
        .library = library};
    profile_attach(profile, ATTACHMENT, store, symbol_store_destroy);
    return store;
}

static void add_module(struct symbol_store *store, const struct module *module)
{
    g_ptr_array_add(store->modules,
                    store->library ? module_symbols_of(store->library, profile_intern_module(
                                                                           store->library, *module))
                                   : module_symbols_create());
}

struct symbol_store *symbol_store_of(const struct profile *profile)
{
    /* The store is a cache: filling it changes nothing that a reader of the model sees. */
    struct profile *owner = (struct profile *)profile;
    struct symbol_store *store = profile_attachment(owner, ATTACHMENT) ?: attach_store(owner, NULL);
    if (store->modules->len == profile->module_count && store->paths_read == profile->path_count)
        return store;
    while (store->modules->len < profile->module_count)
        add_module(store, &profile->modules[store->modules->len]);
    while (store->paths_read < profile->path_count)
        read_saved_symbols(store, owner, profile->paths[store->paths_read++]);
    claim_saved_parts(store, profile);
    return store;
}

struct module_symbols *module_symbols_of(const struct profile *profile, uint32_t module)
{
    return symbol_store_of(profile)->modules->pdata[module];
}

void borrow_symbols(struct profile *profile, struct profile *library)
{
    attach_store(profile, library);
}

struct resolver *module_resolver(struct module_symbols *symbols, const struct module *module)
{
    if (symbols->has_sought_binary)
        return symbols->resolver;
    symbols->has_sought_binary = true;
    struct binary *binary = NULL;
    if (module->kind == MODULE_VDSO && module->contents.size > 0)
        binary = binary_open_image(module->contents);
    else if (module->kind == MODULE_FILE || module->kind == MODULE_PROGRAM)
        binary = binary_open_identical(&(struct binary_identity){
            module->path, module->build_id, module->file_size, module->modified});
    if (binary)
        symbols->resolver = resolver_create(binary, module->name ? module->name : "[unknown]");
    return symbols->resolver;
}

static GPtrArray *unpacked_maps(struct module_symbols *symbols)
{
    for (unsigned index = 0; index < symbols->packed_maps->len; index++) {
        const struct packed *packed = &g_array_index(symbols->packed_maps, struct packed, index);
        g_autofree uint8_t *data = unpack(packed);
        struct symbol_map *map = data ? decode_map(bytes_reader(data, packed->full_size)) : NULL;
        if (map)
            g_ptr_array_add(symbols->maps, map);
    }
    symbols->packed_maps->len = 0;
    return symbols->maps;
}

struct preparation {
    struct module module; /* A copy, since the profile's move as more are loaded. */
    struct module_symbols *symbols;
};

static void prepare_module(void *item, void *unused)
{
    (void)unused;
    struct preparation *preparation = item;
    if (unpacked_maps(preparation->symbols)->len == 0)
        module_resolver(preparation->symbols, &preparation->module);
}

static int largest_first(const void *left, const void *right)
{
    return compare_values((*(struct preparation *const *)right)->module.file_size,
                          (*(struct preparation *const *)left)->module.file_size);
}

struct parallel_work *prepare_module_symbols(const struct profile *profile, uint32_t first)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *modules = symbol_store_of(profile)->modules;
    for (uint32_t id = MAX(first, MARKER_MODULE + 1); id < profile->module_count; id++) {
        struct module_symbols *symbols = modules->pdata[id];
        if (symbols->has_sought_binary || symbols->maps->len > 0)
            continue;
        struct preparation *preparation = g_new(struct preparation, 1);
        *preparation = (struct preparation){profile->modules[id], symbols};
        g_ptr_array_add(items, preparation);
    }
    g_ptr_array_sort(items, largest_first);
    return parallel_start(items, prepare_module, NULL);
}

bool module_place(struct module_symbols *symbols, uint64_t address, struct map_place *place)
{
    GPtrArray *maps = unpacked_maps(symbols);
    for (unsigned tried = 0; tried < maps->len; tried++) {
        if (symbol_map_place(maps->pdata[symbols->last_used_map], address, place))
            return true;
        symbols->last_used_map = (symbols->last_used_map + 1) % maps->len;
    }
    return false;
}

const struct map_extent *module_extent(struct module_symbols *symbols, uint64_t address)
{
    GPtrArray *maps = unpacked_maps(symbols);
    const struct map_extent *extent = NULL;
    for (unsigned map = 0; !extent && map < maps->len; map++)
        extent = symbol_map_extent(maps->pdata[map], address);
    return extent;
}

bool module_call(struct module_symbols *symbols, uint64_t address, const char **symbol)
{
    GPtrArray *maps = unpacked_maps(symbols);
    *symbol = NULL;
    for (unsigned map = 0; map < maps->len; map++) {
        if (symbol_map_call(maps->pdata[map], address, symbol))
            return true;
    }
    return false;
}

bool module_lineless_function(struct module_symbols *symbols, const struct module *module,
                              uint64_t address, struct address_range *code)
{
    struct map_place place;
    if (module_place(symbols, address, &place)) {
        *code = (struct address_range){place.extent->start, place.extent->end};
        return place.map->point_count == 0;
    }
    struct resolver *resolver = module_resolver(symbols, module);
    if (!resolver || resolver_binary(resolver)->debug_path)
        return false;
    *code = resolver_function_at(resolver, address);
    return true;
}

static void unpack_code(struct module_symbols *symbols)
{
    for (unsigned index = 0; index < symbols->packed_code->len; index++) {
        const struct packed *packed = &g_array_index(symbols->packed_code, struct packed, index);
        uint8_t *data = unpack(packed);
        if (data)
            decode_chunks(bytes_reader(data, packed->full_size), symbols->chunks);
        g_ptr_array_add(symbols->buffers, data);
    }
    symbols->packed_code->len = 0;
    struct code_chunk *chunks = (struct code_chunk *)symbols->chunks->data;
    sort_by_address(chunks, symbols->chunks->len);
    unsigned kept = 0;
    for (uint64_t next = 0, covered = 0; next < symbols->chunks->len; next++) {
        if (chunks[next].address + chunks[next].bytes.size <= covered)
            continue;
        covered = chunks[next].address + chunks[next].bytes.size;
        chunks[kept++] = chunks[next];
    }
    g_array_set_size(symbols->chunks, kept);
}

struct byte_span module_saved_code(struct module_symbols *symbols, uint64_t address)
{
    if (symbols->packed_code->len > 0)
        unpack_code(symbols);
    const struct code_chunk *chunk =
        last_up_to((struct code_chunk *)symbols->chunks->data, symbols->chunks->len, address);
    return chunk ? code_chunk_from(chunk, address) : (struct byte_span){0};
}
