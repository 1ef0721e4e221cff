#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <zlib.h>

#include "base/checksum.h"
#include "profile/folder.h"
#include "profile/naming/map_codec.h"
#include "profile/naming/saved.h"
#include "support/file_modes.h"

/* Large enough to spare a file server most round trips, and small enough for the cache. */
enum {
    PIECE_SIZE = 256 << 10
};

static void note_failure(struct symbols_file *file, int failure)
{
    if (file->failure == 0)
        file->failure = failure;
}

static void write_records(struct symbols_file *file)
{
    note_failure(file, -record_buffer_write(&file->record, file->descriptor));
}

static void begin_record(struct symbols_file *file, enum symbols_record type)
{
    if (!file->draft) {
        file->draft = g_build_filename(file->folder, ".symbols-XXXXXX", NULL);
        file->descriptor = g_mkstemp_full(file->draft, O_WRONLY | O_CLOEXEC,
                                          file->sources ? PRIVATE_MODE : DEFFILEMODE);
        note_failure(file, file->descriptor < 0 ? errno : 0);
        recording_put_header(&file->record);
    }
    record_begin(&file->record, type);
}

static void end_with_packed(struct symbols_file *file, const uint8_t *data, size_t size, int level)
{
    struct record_buffer *record = &file->record;
    uLongf packed_size = compressBound(size);
    g_autofree uint8_t *packed = g_malloc(packed_size);
    record->failed |= compress2(packed, &packed_size, data, size, level) != Z_OK;
    record_put_number(record, size);
    record_put_span(record, packed, packed_size);
    record_end(record);
    file->digest = 31 * file->digest + checksum(packed, packed_size);
    if (record->size >= PIECE_SIZE)
        write_records(file);
}

static void save_contents(struct symbols_file *file, enum symbols_record type,
                          const struct module *module, int level)
{
    begin_record(file, type);
    record_put_text(&file->record, module->build_id);
    record_put_text(&file->record, module->path);
    record_put_number(&file->record, module->file_size);
    record_put_number(&file->record, module->modified);
    note_failure(file, file->contents.failed ? ENOMEM : 0);
    end_with_packed(file, file->contents.data, file->contents.size, level);
    file->contents.size = 0;
}

void save_module(struct symbols_file *file, const struct module *module,
                 const struct symbol_map *map, const GArray *chunks, bool compresses)
{
    int level = compresses ? Z_BEST_SPEED : Z_NO_COMPRESSION;
    encode_map(&file->contents, map);
    save_contents(file, RECORD_SYMBOL_MAP, module, level);
    const struct code_chunk *code = (const struct code_chunk *)chunks->data;
    for (unsigned first = 0, after = 0; first < chunks->len; first = after) {
        for (size_t size = 0; after < chunks->len && size < PIECE_SIZE; after++)
            size += code[after].bytes.size;
        encode_chunks(&file->contents, code + first, after - first);
        save_contents(file, RECORD_SYMBOL_CODE, module, level);
    }
}

void save_variables(struct symbols_file *file, const struct module *module,
                    const struct variable_table *variables)
{
    encode_variables(&file->contents, variables);
    save_contents(file, RECORD_SYMBOL_VARIABLES, module, Z_BEST_SPEED);
}

void save_source(struct symbols_file *file, const char *path, const char *found, bool is_suspect,
                 struct byte_span text)
{
    if (!file->sources)
        file->sources = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(file->sources, g_strdup(found));
    begin_record(file, RECORD_SYMBOL_SOURCE);
    record_put_text(&file->record, path);
    record_put_number(&file->record, is_suspect);
    end_with_packed(file, text.data, text.size, Z_BEST_SPEED);
}

void save_package_folder(struct symbols_file *file, const char *folder)
{
    begin_record(file, RECORD_SYMBOL_PACKAGE);
    record_put_text(&file->record, folder);
    record_end(&file->record);
}

int symbols_file_finish(struct symbols_file *file)
{
    if (file->draft)
        write_records(file);
    record_buffer_deinit(&file->contents);
    record_buffer_deinit(&file->record);
    g_autofree char *draft = g_steal_pointer(&file->draft);
    g_autoptr(GPtrArray) sources = g_steal_pointer(&file->sources);
    if (!draft || file->descriptor < 0)
        return file->failure;
    /* Named by its contents, so two readers that save the same at once leave one file. */
    g_autofree char *path =
        g_strdup_printf("%s/%s%08x", file->folder,
                        sources ? SOURCES_FILE_PREFIX : SYMBOLS_FILE_PREFIX, file->digest);
    if (sources)
        limit_readers(file->descriptor, path, new_file_mode(), sources);
    if (close(file->descriptor) != 0 || (file->failure == 0 && rename(draft, path) != 0))
        note_failure(file, errno);
    if (file->failure)
        unlink(draft);
    return file->failure;
}
