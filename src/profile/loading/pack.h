/* A pack holds several process files of a merged profile, byte for byte but compressed.
 *
 * Packing works on records and understands none, so it keeps whatever any version of sonde has
 * recorded. Records that a file shares with the pack's first, such as the modules of all ranks,
 * are stored once. */
#pragma once

#include <glib.h>

#include "base/bytes.h"
#include "recording/writer.h"

#define PACK_SUFFIX ".pack"

/* The name tells a reader how many packs there must be. */
#define PACK_NAME_FORMAT "%u-of-%u" PACK_SUFFIX

enum {
    RECORD_PACKED_FILE = RECORD_FAMILY_MERGED,
    RECORD_PACK_SIZE,
};

/* The state of writing or of reading one pack. A zeroed struct is ready for its first file. */
struct pack {
    GPtrArray *shared; /* The first file's records, as GBytes. */
    GHashTable *shared_numbers;
    GPtrArray *inflated;             /* The files that come next, as struct packed_file. */
    GPtrArray *upcoming;             /* Those after them, which are being inflated... */
    struct parallel_work *inflating; /* ...by this. */
    struct byte_reader unread;
    uint64_t files_promised; /* By RECORD_PACK_SIZE; 0 in a pack without it. */
    uint64_t files_extracted;
};

void pack_deinit(struct pack *pack);

/* Says how many files will follow. */
void pack_promise(struct record_buffer *out, uint32_t count);

/* Adds a RECORD_PACKED_FILE. */
bool pack_add(struct pack *pack, struct record_buffer *out, const char *name,
              struct byte_span contents, GError **error);

/* From the fields of a RECORD_PACKED_FILE. Fails `fields` and returns NULL if it is damaged.
 * The files that follow it in `rest` are inflated in the background, and must be asked for in
 * order. */
GByteArray *pack_extract(struct pack *pack, struct byte_reader *fields, struct byte_reader rest,
                         char **name);
