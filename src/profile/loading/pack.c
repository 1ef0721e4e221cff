#include "profile/loading/pack.h"

#include <zlib.h>

#include "profile/packed.h"
#include "recording/reader.h"
#include "support/error.h"
#include "support/parallel.h"

enum {
    READ_AHEAD_SIZE = 512 << 10
};

void pack_deinit(struct pack *pack)
{
    g_clear_pointer(&pack->inflating, parallel_finish);
    g_clear_pointer(&pack->upcoming, g_ptr_array_unref);
    g_clear_pointer(&pack->shared_numbers, g_hash_table_unref);
    g_clear_pointer(&pack->inflated, g_ptr_array_unref);
    g_clear_pointer(&pack->shared, g_ptr_array_unref);
}

/* Returns whether this is the pack's first file. */
static bool start_file(struct pack *pack)
{
    if (pack->shared)
        return false;
    pack->shared = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    pack->shared_numbers = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    return true;
}

/* The header, a record, or whatever is left where the file is torn or damaged. */
static struct byte_span next_piece(struct byte_reader *file, bool is_at_start)
{
    const uint8_t *start = file->next;
    uint32_t version;
    struct record record;
    bool is_good = is_at_start ? recording_read_header(file, &version) == HEADER_GOOD
                               : recording_read_record(file, &record) == RECORD_GOOD;
    if (!is_good)
        file->next = file->end;
    return (struct byte_span){start, (size_t)(file->next - start)};
}

/* Each piece is the number of one of the first file's, from 1; or 0 and the piece itself. */
static void put_pieces(struct pack *pack, struct record_buffer *pieces, struct byte_span contents)
{
    bool is_first = start_file(pack);
    struct byte_reader file = bytes_reader(contents.data, contents.size);
    while (bytes_left(&file) > 0) {
        struct byte_span span = next_piece(&file, file.next == contents.data);
        g_autoptr(GBytes) piece = g_bytes_new(span.data, span.size);
        unsigned number =
            is_first ? 0 : GPOINTER_TO_UINT(g_hash_table_lookup(pack->shared_numbers, piece));
        record_put_number(pieces, number);
        if (number == 0)
            record_put_span(pieces, span.data, span.size);
        if (is_first) {
            g_ptr_array_add(pack->shared, g_bytes_ref(piece));
            g_hash_table_insert(pack->shared_numbers, piece, GUINT_TO_POINTER(pack->shared->len));
        }
    }
}

void pack_promise(struct record_buffer *out, uint32_t count)
{
    record_begin(out, RECORD_PACK_SIZE);
    record_put_number(out, count);
    record_end(out);
}

bool pack_add(struct pack *pack, struct record_buffer *out, const char *name,
              struct byte_span contents, GError **error)
{
    if (contents.size > RECORD_SIZE_LIMIT / 2)
        return fail(error,
                    "%s is larger than the 512 MiB that can be merged.\nRead its profile as it is.",
                    name);
    struct record_buffer pieces = {0};
    put_pieces(pack, &pieces, contents);
    uLongf size = compressBound(pieces.size);
    g_autofree uint8_t *deflated = g_malloc(size);
    if (pieces.failed || compress2(deflated, &size, pieces.data, pieces.size, Z_BEST_SPEED) != Z_OK)
        out->failed = true;
    record_begin(out, RECORD_PACKED_FILE);
    record_put_text(out, name);
    record_put_number(out, pieces.size);
    record_put_span(out, deflated, size);
    record_end(out);
    record_buffer_deinit(&pieces);
    return !out->failed ||
           fail(error, "memory ran out while merging %s.\nUse a larger node.", name);
}

static bool join_pieces(struct pack *pack, struct byte_reader *pieces, GByteArray *contents)
{
    bool is_first = start_file(pack);
    while (bytes_left(pieces) > 0) {
        uint64_t number = bytes_number(pieces);
        struct byte_span piece;
        if (number > pack->shared->len)
            return false;
        if (number > 0)
            piece.data = g_bytes_get_data(pack->shared->pdata[number - 1], &piece.size);
        else
            piece = bytes_span(pieces);
        if (contents->len + piece.size > RECORD_SIZE_LIMIT / 2)
            return false;
        g_byte_array_append(contents, piece.data, (unsigned)piece.size);
        if (is_first && number == 0)
            g_ptr_array_add(pack->shared, g_bytes_new(piece.data, piece.size));
    }
    return !pieces->failed;
}

struct packed_file {
    struct byte_span name;
    struct packed packed;
    uint8_t *pieces; /* NULL if it is damaged. */
};

static void destroy_packed_file(void *item)
{
    struct packed_file *file = item;
    g_free(file->pieces);
    g_free(file);
}

static void inflate_file(void *item, void *context)
{
    (void)context;
    struct packed_file *file = item;
    file->pieces = unpack(&file->packed);
}

static void add_upcoming(struct pack *pack, struct byte_reader fields, uint64_t *total)
{
    struct packed_file *file = g_new0(struct packed_file, 1);
    file->name = bytes_span(&fields);
    file->packed = take_packed(&fields);
    *total += MIN(file->packed.full_size, RECORD_SIZE_LIMIT) + sizeof *file;
    g_ptr_array_add(pack->upcoming, file);
}

/* Takes the file in `first`, unless that is NULL, and some of those that follow. */
static void start_inflating(struct pack *pack, const struct byte_reader *first)
{
    pack->upcoming = g_ptr_array_new_with_free_func(destroy_packed_file);
    uint64_t total = 0;
    if (first)
        add_upcoming(pack, *first, &total);
    for (struct record record;
         total < READ_AHEAD_SIZE && recording_read_record(&pack->unread, &record) == RECORD_GOOD;) {
        if (record.type == RECORD_PACKED_FILE)
            add_upcoming(pack, record.fields, &total);
    }
    pack->inflating = parallel_start(pack->upcoming, inflate_file, NULL);
}

GByteArray *pack_extract(struct pack *pack, struct byte_reader *fields, struct byte_reader rest,
                         char **name)
{
    if (!pack->upcoming) {
        pack->unread = rest;
        start_inflating(pack, fields);
    }
    if (!pack->inflated || pack->inflated->len == 0) {
        parallel_finish(pack->inflating);
        g_clear_pointer(&pack->inflated, g_ptr_array_unref);
        pack->inflated = pack->upcoming;
        start_inflating(pack, NULL);
    }
    const struct packed_file *file = pack->inflated->pdata[0];
    GByteArray *contents =
        file->pieces ? g_byte_array_sized_new((unsigned)file->packed.full_size) : NULL;
    struct byte_reader pieces = bytes_reader(file->pieces, file->packed.full_size);
    if (contents && join_pieces(pack, &pieces, contents)) {
        *name = g_strndup((const char *)file->name.data, file->name.size);
    } else {
        g_clear_pointer(&contents, g_byte_array_unref);
        bytes_fail(fields);
    }
    g_ptr_array_remove_index(pack->inflated, 0);
    pack->files_extracted++;
    return contents;
}
