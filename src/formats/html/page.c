#include "formats/html/page.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "support/error.h"

enum {
    NUMBER_SIZE_LIMIT = 10,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    /* The default, 6, takes about three times as long for a page that is 10% smaller. */
    GZIP_LEVEL = 2,
};

struct page *page_create(struct page_limits limits)
{
    struct page *page = g_new(struct page, 1);
    *page = (struct page){limits, g_byte_array_new(), json_array(), "", false};
    return page;
}

void page_destroy(struct page *page)
{
    g_byte_array_unref(page->columns);
    json_decref(page->pruned);
    g_free(page);
}

void page_note_pruning(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *note = g_strconcat(page->note_prefix, text, NULL);
    json_array_append_new(page->pruned, json_text(note));
}

/* The magnitude, then the sign in the lowest bit. */
static uint64_t fold_sign(int64_t value)
{
    return value < 0 ? -(uint64_t)value << 1 | 1 : (uint64_t)value << 1;
}

static uint64_t folded_step(const int64_t *values, size_t row)
{
    return fold_sign((int64_t)((uint64_t)values[row] - (row > 0 ? (uint64_t)values[row - 1] : 0)));
}

/* LEB128, of the values or of the steps between them, whichever is shorter. */
json_t *page_add_column(struct page *page, const int64_t *values, size_t count)
{
    uint64_t value_bits = 0, step_bits = 0, largest = 0;
    for (size_t row = 0; row < count; row++) {
        largest = MAX(largest, fold_sign(values[row]) >> 1);
        value_bits += g_bit_storage(fold_sign(values[row]));
        step_bits += g_bit_storage(folded_step(values, row));
    }
    /* The page sums the steps in doubles, where a rounding error would run on. */
    bool is_delta = step_bits < value_bits && largest < UINT64_C(1) << 52;

    size_t start = page->columns->len;
    g_byte_array_set_size(page->columns, start + count * NUMBER_SIZE_LIMIT);
    size_t end = start;
    for (size_t row = 0; row < count; row++) {
        uint64_t rest = is_delta ? folded_step(values, row) : fold_sign(values[row]);
        for (; rest >= 0x80; rest >>= 7)
            page->columns->data[end++] = (uint8_t)(rest | 0x80);
        page->columns->data[end++] = (uint8_t)rest;
    }
    g_byte_array_set_size(page->columns, end);
    return json_pack("{sI sI sb sb}", "columnAt", (json_int_t)start, "count", (json_int_t)count,
                     "isWide", largest > INT32_MAX, "isDelta", is_delta);
}

char *page_encode(const struct page *page, const json_t *data, GError **error)
{
    g_autofree char *json = json_dumps(data, JSON_COMPACT);
    z_stream stream = {0};
    if (!json || deflateInit2(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                              Z_DEFAULT_STRATEGY) != Z_OK) {
        (void)fail(error, "there is not enough memory for the page.\nSelect less, with --rank.");
        return NULL;
    }
    size_t json_size = strlen(json) + 1;
    size_t capacity = deflateBound(&stream, json_size + page->columns->len);
    g_autofree uint8_t *packed = g_malloc(capacity);
    stream.next_out = packed;
    stream.avail_out = (uInt)capacity;
    stream.next_in = (uint8_t *)json;
    stream.avail_in = (uInt)json_size;
    deflate(&stream, Z_NO_FLUSH);
    stream.next_in = page->columns->data;
    stream.avail_in = page->columns->len;
    deflate(&stream, Z_FINISH);
    size_t size = stream.total_out;
    deflateEnd(&stream);
    return g_base64_encode(packed, size);
}
