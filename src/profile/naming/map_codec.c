#include "profile/naming/map_codec.h"

#include <string.h>

#include "support/array.h"
#include "symbols/identity.h"

enum text_code {
    TEXT_NONE,
    TEXT_NEW,
    TEXT_FIRST_EARLIER,
};

/* Among a function's flags. Version 1.0.0 saved no identities. */
enum {
    HAS_IDENTITY = 1 << 5
};

struct encoder {
    struct record_buffer *out;
    struct id_map texts;
};

static void put_text(struct encoder *encoder, const char *text)
{
    uint32_t fresh = encoder->texts.count;
    uint32_t id = text ? id_map_intern(&encoder->texts, (uintptr_t)text, fresh) : 0;
    record_put_number(encoder->out, !text         ? TEXT_NONE
                                    : id == fresh ? TEXT_NEW
                                                  : TEXT_FIRST_EARLIER + id);
    if (text && id == fresh)
        record_put_text(encoder->out, text);
}

static void put_functions(struct encoder *encoder, const struct symbol_map *map)
{
    record_put_number(encoder->out, map->function_count);
    for (uint32_t index = 0; index < map->function_count; index++) {
        const struct map_function *function = &map->functions[index];
        record_put_number(encoder->out, function->flags | HAS_IDENTITY);
        put_text(encoder, function->symbol);
        if (!(function->flags & MAP_NAMED_BY_SYMBOL)) {
            put_text(encoder, function->name);
            put_text(encoder, function->scope);
        }
        put_text(encoder, function->file);
        record_put_number(encoder->out, function->line);
        record_put_number(encoder->out, function->identity);
    }
}

static void put_frames(struct encoder *encoder, const struct symbol_map *map)
{
    record_put_number(encoder->out, map->frame_count);
    for (uint32_t index = 0; index < map->frame_count; index++) {
        const struct map_frame *frame = &map->frames[index];
        record_put_number(encoder->out, frame->function);
        put_text(encoder, frame->file);
        record_put_number(encoder->out, frame->line);
        record_put_number(encoder->out, frame->caller == NO_ID ? 0 : index - frame->caller);
    }
    record_put_number(encoder->out, map->point_count);
    struct map_point previous = {0, NO_ID};
    for (uint32_t index = 0; index < map->point_count; previous = map->points[index++]) {
        record_put_number(encoder->out, map->points[index].address - previous.address);
        record_put_signed(encoder->out, (int32_t)(map->points[index].frame - previous.frame));
    }
}

static void put_range(struct record_buffer *out, uint64_t *previous, uint64_t start, uint64_t end)
{
    record_put_number(out, start - *previous);
    record_put_number(out, end - start);
    *previous = start;
}

static void put_extents(struct encoder *encoder, const struct symbol_map *map)
{
    record_put_number(encoder->out, map->extent_count);
    uint64_t previous = 0;
    for (uint32_t index = 0; index < map->extent_count; index++) {
        const struct map_extent *extent = &map->extents[index];
        put_range(encoder->out, &previous, extent->start, extent->end);
        record_put_number(encoder->out, extent->flags);
        record_put_number(encoder->out, extent->function);
        put_text(encoder, extent->symbol);
        put_text(encoder, extent->compiler);
    }
    record_put_number(encoder->out, map->call_count);
    previous = 0;
    for (uint32_t index = 0; index < map->call_count; index++) {
        put_range(encoder->out, &previous, map->calls[index].start, map->calls[index].end);
        put_text(encoder, map->calls[index].symbol);
    }
}

static void put_build_facts(struct encoder *encoder, const struct symbol_map *map)
{
    put_text(encoder, map->debug_fault);
    record_put_number(encoder->out, map->checksum_count);
    for (uint32_t index = 0; index < map->checksum_count; index++) {
        put_text(encoder, map->checksums[index].file);
        put_text(encoder, map->checksums[index].md5);
    }
}

void encode_map(struct record_buffer *out, const struct symbol_map *map)
{
    struct encoder encoder = {.out = out};
    id_map_reserve(&encoder.texts, map->function_count);
    record_put_number(out, map->has_lines);
    put_functions(&encoder, map);
    put_frames(&encoder, map);
    put_extents(&encoder, map);
    put_build_facts(&encoder, map);
    id_map_deinit(&encoder.texts);
}

struct decoder {
    struct byte_reader in;
    GStringChunk *chunk; /* Holds the texts. */
    GPtrArray *texts;
};

static void require(struct decoder *decoder, bool condition)
{
    if (!condition)
        bytes_fail(&decoder->in);
}

static uint32_t take_below(struct decoder *decoder, uint64_t limit)
{
    uint64_t value = bytes_number(&decoder->in);
    require(decoder, value < limit);
    return value < limit ? (uint32_t)value : 0;
}

static const char *take_text(struct decoder *decoder)
{
    uint32_t code = take_below(decoder, TEXT_FIRST_EARLIER + decoder->texts->len);
    if (code != TEXT_NEW)
        return code == TEXT_NONE ? NULL : decoder->texts->pdata[code - TEXT_FIRST_EARLIER];
    struct byte_span span = bytes_span(&decoder->in);
    char *text =
        g_string_chunk_insert_len(decoder->chunk, (const char *)span.data, (gssize)span.size);
    g_ptr_array_add(decoder->texts, text);
    return text;
}

static uint64_t take_after(struct decoder *decoder, uint64_t previous)
{
    uint64_t address = previous + bytes_number(&decoder->in);
    require(decoder, address >= previous);
    return address;
}

/* For a loop over a counted list, which also stops at the first damage. */
static bool has_more(const struct decoder *decoder, uint32_t *left)
{
    return (*left)-- > 0 && !decoder->in.failed;
}

/* For a function that was saved without one. A thunk has no file, so that only its name can join it
 * to its method; the symbol shows whether that may be private to a file. */
static uint64_t likely_identity(const struct map_function *function)
{
    bool is_public_member = function->name && function->scope && function->symbol &&
                            g_str_has_prefix(function->symbol, "_Z") &&
                            !strpbrk(function->symbol, "L$") && !strchr(function->name, '{');
    if (function->identity == IDENTITY_NAME)
        return is_public_member ? IDENTITY_NAME : IDENTITY_NAME_AND_FILE;
    return function->file ? IDENTITY_NAME_AND_FILE : function->identity;
}

static void take_functions(struct decoder *decoder, struct symbol_map *map)
{
    for (uint32_t left = take_below(decoder, NO_ID); has_more(decoder, &left);) {
        uint32_t flags = take_below(decoder, NO_ID);
        struct map_function function = {.flags = flags & ~(uint32_t)HAS_IDENTITY};
        function.symbol = take_text(decoder);
        if (!(function.flags & MAP_NAMED_BY_SYMBOL)) {
            function.name = take_text(decoder);
            function.scope = take_text(decoder);
        } else if (function.symbol) {
            function = symbol_map_function(map, function.symbol);
        }
        require(decoder, function.name != NULL);
        function.file = take_text(decoder);
        function.line = take_below(decoder, UINT64_C(1) << 32);
        function.identity =
            flags & HAS_IDENTITY ? bytes_number(&decoder->in) : likely_identity(&function);
        array_append(map->functions, map->function_count, function);
    }
}

static void take_frames(struct decoder *decoder, struct symbol_map *map)
{
    for (uint32_t left = take_below(decoder, NO_ID); has_more(decoder, &left);) {
        struct map_frame frame = {.function = take_below(decoder, map->function_count)};
        frame.file = take_text(decoder);
        frame.line = take_below(decoder, UINT64_C(1) << 32);
        uint32_t distance = take_below(decoder, map->frame_count + 1);
        frame.caller = distance ? map->frame_count - distance : NO_ID;
        array_append(map->frames, map->frame_count, frame);
    }
    struct map_point point = {0, NO_ID};
    for (uint32_t left = take_below(decoder, NO_ID); has_more(decoder, &left);) {
        point.address = take_after(decoder, point.address);
        point.frame += (uint32_t)bytes_signed(&decoder->in);
        require(decoder, point.frame < map->frame_count || point.frame == NO_ID);
        array_append(map->points, map->point_count, point);
    }
}

static void take_extents(struct decoder *decoder, struct symbol_map *map)
{
    struct map_extent extent = {0};
    for (uint32_t left = take_below(decoder, NO_ID); has_more(decoder, &left);) {
        extent.start = take_after(decoder, extent.start);
        extent.end = take_after(decoder, extent.start);
        extent.flags = take_below(decoder, NO_ID);
        extent.function = take_below(decoder, map->function_count);
        extent.symbol = take_text(decoder);
        extent.compiler = take_text(decoder);
        array_append(map->extents, map->extent_count, extent);
    }
    struct map_call call = {0};
    for (uint32_t left = take_below(decoder, NO_ID); has_more(decoder, &left);) {
        call.start = take_after(decoder, call.start);
        call.end = take_after(decoder, call.start);
        call.symbol = take_text(decoder);
        array_append(map->calls, map->call_count, call);
    }
}

static void take_build_facts(struct decoder *decoder, struct symbol_map *map)
{
    map->debug_fault = take_text(decoder);
    for (uint32_t left = take_below(decoder, NO_ID); has_more(decoder, &left);) {
        struct map_checksum checksum = {.file = take_text(decoder)};
        checksum.md5 = take_text(decoder);
        require(decoder, checksum.file && checksum.md5);
        array_append(map->checksums, map->checksum_count, checksum);
    }
}

struct symbol_map *decode_map(struct byte_reader in)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    struct symbol_map *map = symbol_map_create();
    struct decoder decoder = {in, map->texts, texts};
    map->has_lines = bytes_number(&decoder.in) & 1;
    take_functions(&decoder, map);
    take_frames(&decoder, map);
    take_extents(&decoder, map);
    if (bytes_left(&decoder.in) > 0)
        take_build_facts(&decoder, map);
    if (decoder.in.failed)
        g_clear_pointer(&map, symbol_map_destroy);
    return map;
}

void encode_variables(struct record_buffer *out, const struct variable_table *table)
{
    struct encoder encoder = {.out = out};
    record_put_number(out, table->count);
    uint64_t previous = 0;
    for (uint32_t index = 0; index < table->count; index++) {
        const struct static_variable *variable = &table->variables[index];
        record_put_number(out, variable->start - previous);
        record_put_number(out, variable->end - variable->start);
        previous = variable->end;
        put_text(&encoder, variable->name);
        put_text(&encoder, variable->scope);
        put_text(&encoder, variable->file);
        record_put_number(out, variable->line);
    }
    id_map_deinit(&encoder.texts);
}

struct variable_table *decode_variables(struct byte_reader in)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    struct variable_table *table = variable_table_create(NULL);
    struct decoder decoder = {in, table->texts, texts};
    struct static_variable variable = {0};
    for (uint32_t left = take_below(&decoder, NO_ID); has_more(&decoder, &left);) {
        variable.start = take_after(&decoder, variable.end);
        variable.end = take_after(&decoder, variable.start);
        variable.name = take_text(&decoder);
        variable.scope = take_text(&decoder);
        variable.file = take_text(&decoder);
        variable.line = take_below(&decoder, NO_ID);
        require(&decoder, variable.name && variable.end > variable.start);
        array_append(table->variables, table->count, variable);
    }
    if (decoder.in.failed)
        g_clear_pointer(&table, variable_table_destroy);
    return table;
}

void encode_chunks(struct record_buffer *out, const struct code_chunk *chunks, size_t count)
{
    uint64_t previous = 0;
    for (const struct code_chunk *chunk = chunks; chunk < chunks + count; chunk++) {
        record_put_number(out, chunk->address - previous);
        record_put_span(out, chunk->bytes.data, chunk->bytes.size);
        previous = chunk->address;
    }
}

void decode_chunks(struct byte_reader in, GArray *chunks)
{
    for (struct code_chunk chunk = {0}; bytes_left(&in) > 0;) {
        chunk.address += bytes_number(&in);
        chunk.bytes = bytes_span(&in);
        g_array_append_val(chunks, chunk);
    }
}
