/* Splits a file in memory into its records, and checks each one's size and checksum. */
#pragma once

#include "base/bytes.h"
#include "recording/records.h"

enum header_verdict {
    HEADER_GOOD,
    HEADER_TORN, /* Empty, or cut within the header. */
    HEADER_FOREIGN,
    HEADER_NEWER,
};

enum record_verdict {
    RECORD_GOOD,
    RECORD_NONE_LEFT,
    RECORD_TORN,    /* The file ends inside it, as when a run is killed or still writing. */
    RECORD_DAMAGED, /* It is all there, but its checksum is wrong. */
};

struct record {
    uint64_t type;
    struct byte_reader fields;
};

enum header_verdict recording_read_header(struct byte_reader *file, uint32_t *version);

/* Leaves `file` at the start of a record that is not good. */
enum record_verdict recording_read_record(struct byte_reader *file, struct record *record);
