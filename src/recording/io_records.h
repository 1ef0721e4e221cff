/* Operations on files. docs/internals/format/io.md is the specification. */
#pragma once

#include "recording/records.h"

enum io_record {
    RECORD_IO_FILE = RECORD_FAMILY_IO,
    RECORD_IO_CALLS = RECORD_FAMILY_IO + 1,
    RECORD_IO_MEMBERS = RECORD_FAMILY_IO + 2,
};

enum io_operation {
    IO_OTHER, /* Closing, syncing, removing and the like. */
    IO_READ,
    IO_WRITE,
    IO_OPEN,
    IO_STAT,
    IO_OPERATION_COUNT,
};

enum {
    OTHER_FILES = 0, /* The id for all past the limit. */
    SIZE_CLASS_COUNT = 6,
};

/* A class holds the sizes below this, down to that of the class before: 256, 4 Ki, ... 16 Mi. */
static inline uint64_t size_class_limit(unsigned size_class)
{
    return UINT64_C(256) << 4 * size_class;
}

static inline unsigned size_class_of(uint64_t bytes)
{
    unsigned size_class = 0;
    while (size_class + 1 < SIZE_CLASS_COUNT && bytes >= size_class_limit(size_class))
        size_class++;
    return size_class;
}
