#include "profile/naming/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <zlib.h>

#include "base/checksum.h"
#include "profile/naming/map_codec.h"
#include "recording/reader.h"

enum {
    BEST_DEFLATE_RATIO = 1032
};

uint8_t *unpack(const struct packed *packed)
{
    if (packed->full_size > MIN(RECORD_SIZE_LIMIT, packed->bytes.size * BEST_DEFLATE_RATIO))
        return NULL;
    uLongf size = packed->full_size;
    g_autofree uint8_t *data = g_malloc(size + 1);
    bool is_whole = uncompress(data, &size, packed->bytes.data, packed->bytes.size) == Z_OK &&
                    size == packed->full_size;
    return is_whole ? g_steal_pointer(&data) : NULL;
}

static void put_packed(struct record_buffer *out, const uint8_t *data, size_t size, int level)
{
    uLongf packed_size = compressBound(size);
    g_autofree uint8_t *packed = g_malloc(packed_size);
    out->failed |= compress2(packed, &packed_size, data, size, level) != Z_OK;
    record_put_number(out, size);
    record_put_span(out, packed, packed_size);
}

static struct packed take_packed(struct byte_reader *fields)
{
    struct packed packed = {.full_size = bytes_number(fields)};
    packed.bytes = bytes_span(fields);
    return packed;
}

static void record_for_module(struct record_buffer *out, unsigned type, const struct module *module,
                              struct record_buffer *contents, int level)
{
    record_begin(out, type);
    record_put_text(out, module->build_id);
    record_put_text(out, module->path);
    record_put_number(out, module->file_size);
    record_put_number(out, module->modified);
    put_packed(out, contents->data, contents->size, level);
    out->failed |= contents->failed;
    record_end(out);
    record_buffer_deinit(contents);
}

void record_module_symbols(struct record_buffer *out, const struct module *module,
                           const struct symbol_map *map, const GArray *chunks, bool packs_code)
{
    struct record_buffer contents = {0};
    encode_map(&contents, map);
    record_for_module(out, RECORD_SYMBOL_MAP, module, &contents, Z_BEST_SPEED);
    if (chunks->len == 0)
        return;
    encode_chunks(&contents, chunks);
    record_for_module(out, RECORD_SYMBOL_CODE, module, &contents,
                      packs_code ? Z_BEST_SPEED : Z_NO_COMPRESSION);
}

void record_source(struct record_buffer *out, const char *path, bool is_suspect,
                   struct byte_span text)
{
    record_begin(out, RECORD_SYMBOL_SOURCE);
    record_put_text(out, path);
    record_put_number(out, is_suspect);
    put_packed(out, text.data, text.size, Z_BEST_SPEED);
    record_end(out);
}

static uint32_t take_module(struct profile *profile, struct byte_reader *fields)
{
    const char *build_id = profile_span_text(profile, bytes_span(fields));
    const char *path = profile_span_text(profile, bytes_span(fields));
    uint64_t size = bytes_number(fields), modified = bytes_number(fields);
    for (uint32_t id = MARKER_MODULE + 1; id < profile->module_count; id++) {
        const struct module *module = &profile->modules[id];
        if (module->build_id == build_id &&
            (build_id ||
             (module->path == path && module->file_size == size && module->modified == modified)))
            return id;
    }
    return NO_ID;
}

static void read_record(struct profile *profile, struct record *record)
{
    if (record->type == RECORD_SYMBOL_MAP || record->type == RECORD_SYMBOL_CODE) {
        uint32_t module = take_module(profile, &record->fields);
        struct packed packed = take_packed(&record->fields);
        if (module == NO_ID || record->fields.failed)
            return;
        struct module_symbols *symbols = module_symbols_of(profile, module);
        g_array_append_val(record->type == RECORD_SYMBOL_MAP ? symbols->packed_maps
                                                             : symbols->packed_code,
                           packed);
    } else if (record->type == RECORD_SYMBOL_SOURCE) {
        const char *path = profile_span_text(profile, bytes_span(&record->fields));
        struct saved_source *source = g_new(struct saved_source, 1);
        source->is_suspect = bytes_number(&record->fields) & 1;
        source->text = take_packed(&record->fields);
        GHashTable *sources = symbol_store_of(profile)->saved_sources;
        /* Summed profiles of different builds may each have their own text. */
        const struct saved_source *earlier = g_hash_table_lookup(sources, path);
        if (earlier)
            source->is_suspect |= earlier->is_suspect ||
                                  earlier->text.bytes.size != source->text.bytes.size ||
                                  memcmp(earlier->text.bytes.data, source->text.bytes.data,
                                         source->text.bytes.size) != 0;
        g_hash_table_insert(sources, (void *)path, source);
    }
}

static void read_file(struct profile *profile, const char *path)
{
    char *contents = NULL;
    size_t size = 0;
    g_file_get_contents(path, &contents, &size, NULL);
    g_ptr_array_add(symbol_store_of(profile)->files, contents);
    struct byte_reader file = bytes_reader(contents, size);
    uint32_t version;
    enum record_verdict verdict = RECORD_DAMAGED;
    if (recording_read_header(&file, &version) == HEADER_GOOD) {
        for (struct record record;
             (verdict = recording_read_record(&file, &record)) == RECORD_GOOD;)
            read_record(profile, &record);
    }
    if (verdict != RECORD_NONE_LEFT)
        profile_add_note(profile, true,
                         "%s is damaged or unreadable, so some names must come from the binaries. "
                         "Copy it again, or delete it.",
                         path);
}

void read_saved_symbols(struct profile *profile, const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(name, SYMBOLS_FILE_PREFIX))
            read_file(profile, path);
    }
}

bool write_saved_symbols(const char *folder, GByteArray *records, GError **error)
{
    /* Named by its contents, so two readers that save the same at once leave one file. */
    g_autofree char *path = g_strdup_printf("%s/" SYMBOLS_FILE_PREFIX "%08x%x", folder,
                                            checksum(records->data, records->len), records->len);
    g_autofree char *draft = g_build_filename(folder, ".symbols-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    int status = -errno;
    if (descriptor >= 0) {
        struct record_buffer header = {0};
        recording_put_header(&header);
        status = record_buffer_write(&header, descriptor);
        record_buffer_deinit(&header);
        if (status == 0)
            status = record_buffer_write(
                &(struct record_buffer){.data = records->data, .size = records->len}, descriptor);
        if ((close(descriptor) != 0 || status != 0 || rename(draft, path) != 0)) {
            status = status ? status : -errno;
            unlink(draft);
        }
    }
    if (status != 0)
        g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(-status),
                            g_strerror(-status));
    return status == 0;
}
