/* Data as a profile's files hold it when it is compressed: a size, then a zlib stream. */
#pragma once

#include "base/bytes.h"

struct packed {
    struct byte_span bytes;
    uint64_t full_size;
};

struct packed take_packed(struct byte_reader *fields);

/* The caller frees it. NULL if it is damaged. */
uint8_t *unpack(const struct packed *packed);
