#include "profile/packed.h"

#include <glib.h>
#include <zlib.h>

#include "recording/reader.h"

/* Deflate cannot shrink anything further, so a larger claim is damage. */
enum {
    BEST_DEFLATE_RATIO = 1032
};

struct packed take_packed(struct byte_reader *fields)
{
    struct packed packed = {.full_size = bytes_number(fields)};
    packed.bytes = bytes_span(fields);
    return packed;
}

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
