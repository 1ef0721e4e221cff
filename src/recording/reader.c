#include "recording/reader.h"

#include <string.h>

#include "base/checksum.h"

enum header_verdict recording_read_header(struct byte_reader *file, uint32_t *version)
{
    size_t compared = bytes_left(file);
    if (compared > RECORDING_MAGIC_SIZE)
        compared = RECORDING_MAGIC_SIZE;
    if (compared > 0 && memcmp(file->next, RECORDING_MAGIC, compared) != 0)
        return HEADER_FOREIGN;
    bytes_take(file, RECORDING_MAGIC_SIZE);
    *version = (uint32_t)bytes_fixed(file, sizeof *version);
    if (file->failed)
        return HEADER_TORN;
    if (*version == 0)
        return HEADER_FOREIGN;
    return *version > RECORDING_VERSION ? HEADER_NEWER : HEADER_GOOD;
}

enum record_verdict recording_read_record(struct byte_reader *file, struct record *record)
{
    if (bytes_left(file) == 0)
        return RECORD_NONE_LEFT;
    struct byte_reader rest = *file;
    uint64_t size = bytes_fixed(&rest, sizeof(uint32_t));
    uint64_t expected = bytes_fixed(&rest, sizeof(uint32_t));
    const uint8_t *body = bytes_take(&rest, size);
    if (size > RECORD_SIZE_LIMIT)
        return RECORD_DAMAGED;
    if (rest.failed)
        return RECORD_TORN;
    if (size == 0 || checksum(body, size) != expected)
        return RECORD_DAMAGED;
    record->fields = bytes_reader(body, size);
    record->type = bytes_number(&record->fields);
    *file = rest;
    return RECORD_GOOD;
}
