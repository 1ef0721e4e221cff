#include "symbols/resolver.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "support/array.h"
#include "symbols/body_parents.h"
#include "symbols/by_address.h"
#include "symbols/conventions.h"
#include "symbols/debug_info.h"
#include "symbols/imports.h"
#include "symbols/jump_table.h"
#include "symbols/names.h"
#include "symbols/routines.h"
#include "symbols/twins.h"

enum {
    CONSTANT_SIZE = 16
};

struct resolver {
    struct binary *binary;
    GStringChunk *texts;
    const char *name;
    struct symbol_table *symbols;
    bool has_aliases;
    struct imports *imports;
    struct body_parents parents;
    struct symbol_map *foreseen; /* Or NULL. */
};

/* These libraries give a function several public names by design. */
static bool has_aliases(const char *library)
{
    return is_c_library(library) || is_maths_library(library) || is_openmp_library(library) ||
           is_mpi_library(library);
}

struct resolver *resolver_create(struct binary *binary, const char *name)
{
    binary_find_debug_file(binary);
    /* Inflating the C library's DWARF would take longer than all the rest, and its lines and
     * inlined helpers are nothing that its users can change. Its symbols are still read. sonde's
     * own lines are never shown. */
    if ((is_c_library(name) && !g_getenv("SONDE_LIBC_LINES")) || is_sonde_library(name))
        g_clear_pointer(&binary->debug_path, g_free);
    struct resolver *resolver = g_new(struct resolver, 1);
    struct symbol_table *symbols = symbol_table_create(binary);
    GStringChunk *texts = g_string_chunk_new(1 << 10);
    *resolver = (struct resolver){binary,
                                  texts,
                                  g_string_chunk_insert(texts, name),
                                  symbols,
                                  has_aliases(name),
                                  .imports = imports_create(binary, symbols),
                                  .parents = {.binary = binary, .symbols = symbols}};
    return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
    g_clear_pointer(&resolver->foreseen, symbol_map_destroy);
    body_parents_deinit(&resolver->parents);
    imports_destroy(resolver->imports);
    symbol_table_destroy(resolver->symbols);
    binary_close(resolver->binary);
    g_string_chunk_free(resolver->texts);
    g_free(resolver);
}

const struct binary *resolver_binary(const struct resolver *resolver)
{
    return resolver->binary;
}

const char *resolver_symbol_at(struct resolver *resolver, uint64_t address)
{
    return symbol_without_version(resolver->texts,
                                  symbol_table_find(resolver->symbols, address).symbol);
}

struct address_range resolver_function_at(struct resolver *resolver, uint64_t address)
{
    return symbol_table_bounds(resolver->symbols, address);
}

const char *resolver_called_symbol(struct resolver *resolver, const struct instruction *call)
{
    return symbol_without_version(resolver->texts, imports_called_symbol(resolver->imports, call));
}

/* Clones and pieces are private to their object file even where their function is not. */
static uint32_t owner_object(struct resolver *resolver, const struct code_stretch *stretch,
                             const char *symbol)
{
    g_autofree char *owner = stretch->object ? symbol_owner(symbol) : NULL;
    bool is_public = owner && strcmp(owner, stretch->symbol) != 0 &&
                     !symbol_table_has(resolver->symbols, owner, stretch->object) &&
                     symbol_table_has(resolver->symbols, owner, 0);
    return is_public ? 0 : stretch->object;
}

/* The symbol for the code of a procedure with ENTRY statements lacks the module, which its callers
 * have. Gives the procedure's own symbol, or NULL. */
static char *procedure_in_module(struct resolver *resolver, uint64_t address, const char *symbol)
{
    uint64_t use =
        g_str_has_prefix(symbol, "master.") ? find_body_use(&resolver->parents, address) : 0;
    const char *entry = use ? symbol_table_find(resolver->symbols, use).symbol : NULL;
    const char *mark = entry ? strstr(entry, "_MOD_") : NULL;
    g_autofree char *owner = mark ? symbol_owner(symbol) : NULL;
    if (!owner || !g_str_has_suffix(owner, "_"))
        return NULL;
    return g_strdup_printf("%.*s_MOD_%.*s", (int)(mark - entry), entry, (int)strlen(owner) - 1,
                           owner);
}

/* Intel's symbol for calc::rates is calc_mp_rates_, but any name may hold _mp_ itself. Intel also
 * gives each module a symbol, calc._, which tells the two apart. */
static void rejoin_false_module(struct resolver *resolver, struct symbol_map *map, uint32_t object,
                                struct map_function *function)
{
    const char *scope = function->scope;
    if (!scope || !g_str_has_prefix(text_after(function->symbol, scope) ?: "", "_mp_"))
        return;
    const char *rest = text_after(text_after(function->name, scope) ?: "", "::");
    g_autofree char *module = g_strconcat(scope, "._", NULL);
    if (!rest || symbol_table_has(resolver->symbols, module, 0) ||
        symbol_table_has(resolver->symbols, module, object))
        return;
    g_autofree char *name = g_strconcat(scope, "_mp_", rest, NULL);
    function->name = g_string_chunk_insert(map->texts, name);
    function->scope = NULL;
    function->flags &= ~(uint32_t)MAP_NAMED_BY_SYMBOL;
}

static struct map_function function_with_symbol(struct resolver *resolver, struct symbol_map *map,
                                                const struct code_stretch *stretch,
                                                const char *symbol)
{
    g_autofree char *procedure = procedure_in_module(resolver, stretch->start, symbol);
    if (procedure)
        return symbol_map_function(map, g_string_chunk_insert(map->texts, procedure));
    struct map_function function = symbol_map_function(map, symbol);
    rejoin_false_module(resolver, map, stretch->object, &function);
    /* In C, solve_ may be what lets Fortran call solve. */
    if (!function.scope && g_str_has_suffix(symbol, "_") && function.identity != IDENTITY_NAME &&
        symbol_table_has(resolver->symbols, function.name, 0)) {
        function.name = symbol;
        function.flags &= ~(uint32_t)MAP_NAMED_BY_SYMBOL;
    }
    uint32_t object = owner_object(resolver, stretch, symbol);
    g_autofree char *numbered = g_strndup(symbol, symbol_numbered_length(symbol));
    if (object || *numbered) {
        function.identity =
            identity_with_text(function.identity, *numbered ? numbered : function.name);
        function.identity = identity_with_number(function.identity, object);
    }
    return function;
}

static struct map_function function_of(struct resolver *resolver, struct symbol_map *map,
                                       const struct code_stretch *stretch, const char *symbol)
{
    g_autofree char *name = NULL;
    if (stretch->is_stub) {
        const char *callee = symbol_without_version(
            resolver->texts, imports_stub_symbol(resolver->imports, stretch->start));
        name = g_strconcat(callee ? callee : "[unnamed]", "@plt", NULL);
        return symbol_map_function(map, g_string_chunk_insert(map->texts, name));
    }
    if (!symbol) {
        name = g_strdup_printf("%s+0x%" PRIx64, resolver->name, stretch->start);
        return (struct map_function){.name = g_string_chunk_insert(map->texts, name),
                                     .flags = MAP_NAMELESS};
    }
    if (stretch->is_resolver) {
        name = g_strconcat(readable_name(map->texts, symbol).name, " [resolver]", NULL);
        return (struct map_function){.name = g_string_chunk_insert(map->texts, name)};
    }
    struct map_function function = {.symbol = symbol};
    g_autoptr(GArray) aliases = symbol_table_aliases(resolver->symbols, stretch->start);
    if (aliases->len > 1 && has_inner_name(aliases))
        return symbol_map_function(map, symbol);
    if (!resolver->has_aliases && name_twins(map, aliases, stretch->object, &function))
        return function;
    if (g_str_has_suffix(symbol, ".cold"))
        symbol = g_string_chunk_insert_len(map->texts, symbol,
                                           (gssize)(strlen(symbol) - strlen(".cold")));
    function = function_with_symbol(resolver, map, stretch, symbol);
    const char *parent = openmp_symbol_parent(symbol) == 0
                             ? find_body_parent(&resolver->parents, stretch->start)
                             : NULL;
    if (parent) {
        name = g_strconcat(parent, symbol, NULL);
        struct readable_name body = readable_name(map->texts, name);
        function = (struct map_function){symbol, body.name, body.scope, .flags = MAP_OPENMP_BODY,
                                         .identity = function.identity};
    }
    return function;
}

/* Adds the function around `address` to the map, and returns its extent. */
static struct map_extent outline_function(struct resolver *resolver, struct symbol_map *map,
                                          uint64_t address)
{
    const struct map_extent *known =
        resolver->foreseen ? symbol_map_extent(resolver->foreseen, address) : NULL;
    struct map_extent extent;
    struct map_function function;
    if (known) {
        extent = *known;
        function = resolver->foreseen->functions[known->function];
    } else {
        struct code_stretch stretch = symbol_table_find(resolver->symbols, address);
        extent =
            (struct map_extent){stretch.start, stretch.end,
                                .symbol = symbol_without_version(resolver->texts, stretch.symbol)};
        function = function_of(resolver, map, &stretch, extent.symbol);
    }
    extent.function = array_append(map->functions, map->function_count, function);
    return extent;
}

struct symbol_map *resolver_outline(struct resolver *resolver, const struct wanted_address *wanted,
                                    size_t count)
{
    struct symbol_map *map = symbol_map_create();
    const char *compiler = binary_compiler(resolver->binary);
    if (compiler)
        compiler = g_string_chunk_insert(map->texts, compiler);
    uint64_t covered = 0;
    for (size_t next = 0; next < count; next++) {
        if (wanted[next].address < covered || wanted[next].address == UINT64_MAX)
            continue;
        struct map_extent extent = outline_function(resolver, map, wanted[next].address);
        extent.start = MAX(extent.start, covered);
        extent.compiler = compiler;
        array_append(map->extents, map->extent_count, extent);
        covered = extent.end;
    }
    return map;
}

void resolver_foresee(struct resolver *resolver, const struct wanted_address *wanted, size_t count)
{
    if (!resolver->foreseen)
        resolver->foreseen = resolver_outline(resolver, wanted, count);
}

static struct code_reader code_at(const struct resolver *resolver, uint64_t address, uint64_t size)
{
    struct byte_span code = binary_bytes(resolver->binary, address);
    code.size = resolver->binary->is_decodable ? MIN(code.size, size) : 0;
    return (struct code_reader){code, address};
}

static void add_point(struct symbol_map *map, uint64_t address)
{
    array_append(map->points, map->point_count, (struct map_point){address, NO_ID});
}

static void add_call(struct resolver *resolver, struct symbol_map *map,
                     const struct instruction *call)
{
    const char *symbol = resolver_called_symbol(resolver, call);
    array_append(map->calls, map->call_count,
                 (struct map_call){call->address, call->address + call->size, symbol});
}

static void add_wanted_call(struct resolver *resolver, struct symbol_map *map,
                            const struct wanted_address *wanted)
{
    struct instruction call;
    bool is_read;
    if (wanted->ends_call) {
        struct code_reader tail =
            code_at(resolver, wanted->address + 1 - LONGEST_NAMED_CALL, LONGEST_NAMED_CALL);
        is_read = tail.code.size == LONGEST_NAMED_CALL && read_call_backwards(tail, &call);
    } else {
        struct code_reader reader = code_at(resolver, wanted->address, UINT64_MAX);
        is_read = instruction_read(&reader, &call) && call.flow != FLOW_NEXT;
    }
    if (!is_read)
        call = (struct instruction){.address = wanted->address, .size = 1};
    add_call(resolver, map, &call);
}

static void add_jump_tables(const struct resolver *resolver, struct code_reader reader,
                            GArray *chunks)
{
    g_autofree struct instruction *code = NULL;
    uint32_t count = 0;
    for (struct instruction next; instruction_read(&reader, &next);) {
        uint32_t id = array_append(code, count, next);
        struct jump_table table;
        if (!is_computed_jump(&next) || !find_jump_table(code, id, &table))
            continue;
        struct code_chunk chunk = {table.address,
                                   binary_constant_bytes(resolver->binary, table.address)};
        chunk.bytes.size = MIN(chunk.bytes.size, table.count * table.entry_size);
        if (chunk.bytes.size > 0)
            g_array_append_val(chunks, chunk);
    }
}

static void read_instructions(struct resolver *resolver, struct symbol_map *map,
                              struct code_reader reader, enum detail detail, GArray *chunks)
{
    const struct code_reader whole = reader;
    uint64_t start = reader.address, size = reader.code.size;
    bool has_computed_jump = false;
    for (struct instruction next; instruction_read(&reader, &next);) {
        if (resolver->binary->debug_path)
            add_point(map, next.address);
        if (detail < DETAIL_CALLS)
            continue;
        has_computed_jump |= is_computed_jump(&next);
        if (next.flow == FLOW_NEXT && next.data) {
            struct code_chunk constant = {next.data,
                                          binary_constant_bytes(resolver->binary, next.data)};
            constant.bytes.size = MIN(constant.bytes.size, CONSTANT_SIZE);
            if (constant.bytes.size > 0)
                g_array_append_val(chunks, constant);
        } else if (next.data ||
                   (next.target && (next.flow == FLOW_CALL || next.target - start >= size))) {
            add_call(resolver, map, &next);
        }
    }
    if (has_computed_jump)
        add_jump_tables(resolver, whole, chunks);
}

/* Chunks of one binary that touch are neighbours in its file too. */
static void join_chunks(GArray *array)
{
    struct code_chunk *chunks = (struct code_chunk *)array->data;
    sort_by_address(chunks, array->len);
    unsigned kept = 0;
    for (unsigned next = 0; next < array->len; next++) {
        struct code_chunk *last = kept > 0 ? &chunks[kept - 1] : NULL;
        uint64_t offset = last ? chunks[next].address - last->address : 0;
        if (last && offset <= last->bytes.size &&
            last->bytes.data + offset == chunks[next].bytes.data)
            last->bytes.size = MAX(last->bytes.size, offset + chunks[next].bytes.size);
        else
            chunks[kept++] = chunks[next];
    }
    g_array_set_size(array, kept);
}

static void drop_repeated_points(struct symbol_map *map)
{
    uint32_t kept = 0;
    for (uint32_t next = 0; next < map->point_count; next++) {
        struct map_point point = map->points[next];
        const struct map_extent *extent = symbol_map_extent(map, point.address);
        const struct map_point *last = kept > 0 ? &map->points[kept - 1] : NULL;
        bool continues = last && extent && (extent->flags & EXTENT_ALL_LINES) &&
                         last->address >= extent->start && last->frame == point.frame;
        if (!continues && (!last || last->address != point.address))
            map->points[kept++] = point;
    }
    map->point_count = kept;
}

GArray *resolver_complete(struct resolver *resolver, struct symbol_map *map,
                          const enum detail *details, const struct wanted_address *wanted,
                          size_t count)
{
    const char *debug_path = resolver->binary->debug_path;
    GArray *chunks = g_array_new(false, false, sizeof(struct code_chunk));
    for (uint32_t index = 0; index < map->extent_count; index++) {
        struct map_extent *extent = &map->extents[index];
        struct code_reader reader = code_at(resolver, extent->start, extent->end - extent->start);
        enum detail detail = reader.code.size > 0 ? details[index] : DETAIL_NAMES;
        extent->flags |= (detail >= DETAIL_CODE || !debug_path ? EXTENT_ALL_LINES : 0) |
                         (detail >= DETAIL_CALLS ? EXTENT_ALL_CALLS : 0);
        if (detail >= DETAIL_CODE)
            g_array_append_vals(chunks, &(struct code_chunk){extent->start, reader.code}, 1);
        if (detail >= (debug_path ? DETAIL_CODE : DETAIL_CALLS))
            read_instructions(resolver, map, reader, detail, chunks);
    }
    for (const struct wanted_address *next = wanted; next < wanted + count; next++) {
        if (debug_path)
            add_point(map, next->address);
        const struct map_extent *extent =
            next->wants_call ? symbol_map_extent(map, next->address) : NULL;
        if (extent && !(extent->flags & EXTENT_ALL_CALLS))
            add_wanted_call(resolver, map, next);
    }
    sort_by_address(map->calls, map->call_count);
    sort_by_address(map->points, map->point_count);
    if (debug_path)
        debug_info_describe(resolver->binary, resolver->symbols, &resolver->parents, map);
    g_autofree char *fault = describe_stale_debug_file(resolver->binary);
    if (fault)
        map->debug_fault = g_string_chunk_insert(map->texts, fault);
    drop_repeated_points(map);
    join_chunks(chunks);
    return chunks;
}
