#include "profile/naming/saved.h"

#include <string.h>

#include "profile/folder.h"
#include "recording/reader.h"

static uint32_t find_module(const struct profile *profile, const struct binary_identity *saved)
{
    for (uint32_t id = MARKER_MODULE + 1; id < profile->module_count; id++) {
        const struct module *module = &profile->modules[id];
        if (module->build_id == saved->build_id &&
            (saved->build_id || (module->path == saved->path && module->file_size == saved->size &&
                                 module->modified == saved->modified)))
            return id;
    }
    return NO_ID;
}

void claim_saved_parts(struct symbol_store *store, const struct profile *profile)
{
    struct saved_part *parts = (struct saved_part *)store->unclaimed->data;
    unsigned kept = 0;
    for (unsigned index = 0; index < store->unclaimed->len; index++) {
        uint32_t module = find_module(profile, &parts[index].module);
        if (module == NO_ID) {
            parts[kept++] = parts[index];
            continue;
        }
        struct module_symbols *symbols = store->modules->pdata[module];
        if (parts[index].type == RECORD_SYMBOL_VARIABLES)
            symbols->packed_variables = parts[index].packed;
        else
            g_array_append_val(parts[index].type == RECORD_SYMBOL_MAP ? symbols->packed_maps
                                                                      : symbols->packed_code,
                               parts[index].packed);
    }
    g_array_set_size(store->unclaimed, kept);
}

static void read_part(struct symbol_store *store, struct profile *profile, struct record *record)
{
    struct saved_part part = {.type = (enum symbols_record)record->type};
    part.module.build_id = profile_span_text(profile, bytes_span(&record->fields));
    part.module.path = profile_span_text(profile, bytes_span(&record->fields));
    part.module.size = bytes_number(&record->fields);
    part.module.modified = bytes_number(&record->fields);
    part.packed = take_packed(&record->fields);
    if (!record->fields.failed)
        g_array_append_val(store->unclaimed, part);
}

static void read_source(struct symbol_store *store, struct profile *profile, const char *file,
                        struct byte_reader *fields)
{
    const char *path = profile_span_text(profile, bytes_span(fields));
    struct saved_source *source = g_new(struct saved_source, 1);
    source->file = profile_text(profile, file);
    source->is_suspect = bytes_number(fields) & 1;
    source->text = take_packed(fields);
    /* Summed profiles of different builds may each have their own text. */
    const struct saved_source *earlier = g_hash_table_lookup(store->saved_sources, path);
    if (earlier)
        source->is_suspect |=
            earlier->is_suspect || earlier->text.bytes.size != source->text.bytes.size ||
            memcmp(earlier->text.bytes.data, source->text.bytes.data, source->text.bytes.size) != 0;
    g_hash_table_insert(store->saved_sources, (void *)path, source);
}

static void read_package_folder(struct symbol_store *store, struct profile *profile,
                                struct byte_reader *fields)
{
    const char *folder = profile_span_text(profile, bytes_span(fields));
    if (folder)
        g_ptr_array_add(store->package_folders, g_strdup(folder));
}

static void read_record(struct symbol_store *store, struct profile *profile, const char *file,
                        struct record *record)
{
    if (record->type == RECORD_SYMBOL_MAP || record->type == RECORD_SYMBOL_CODE ||
        record->type == RECORD_SYMBOL_VARIABLES)
        read_part(store, profile, record);
    else if (record->type == RECORD_SYMBOL_SOURCE)
        read_source(store, profile, file, &record->fields);
    else if (record->type == RECORD_SYMBOL_PACKAGE)
        read_package_folder(store, profile, &record->fields);
}

static void read_file(struct symbol_store *store, struct profile *profile, const char *path)
{
    char *contents = NULL;
    size_t size = 0;
    g_file_get_contents(path, &contents, &size, NULL);
    g_ptr_array_add(store->files, contents);
    struct byte_reader file = bytes_reader(contents, size);
    uint32_t version;
    enum record_verdict verdict = RECORD_DAMAGED;
    if (recording_read_header(&file, &version) == HEADER_GOOD) {
        for (struct record record;
             (verdict = recording_read_record(&file, &record)) == RECORD_GOOD;)
            read_record(store, profile, path, &record);
    }
    if (verdict != RECORD_NONE_LEFT)
        profile_add_note(profile, true,
                         "%s is damaged or unreadable, so some names must come from the binaries. "
                         "Copy it again, or delete it.",
                         path);
}

void read_saved_symbols(struct symbol_store *store, struct profile *profile, const char *folder)
{
    g_autofree char *copies = g_build_filename(folder, BINARIES_FOLDER, NULL);
    symbols_use_copies(copies);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_private_source(path))
            profile_add_note(profile, false, "The source saved in %s is private to its owner.",
                             folder);
        else if (is_saved_file(name))
            read_file(store, profile, path);
    }
}
