/* The bounds-checked reader for every binary input. Fixed-width values are little-endian.
 * A read past the end gives zeros and sets `failed` for good, so callers check once, afterwards. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct byte_reader {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
};

struct byte_span {
    const uint8_t *data;
    size_t size;
};

static inline struct byte_reader bytes_reader(const void *data, size_t size)
{
    return (struct byte_reader){data, data ? (const uint8_t *)data + size : NULL, false};
}

static inline size_t bytes_left(const struct byte_reader *reader)
{
    return (size_t)(reader->end - reader->next);
}

static inline void bytes_fail(struct byte_reader *reader)
{
    reader->next = reader->end;
    reader->failed = true;
}

/* Returns the next `size` bytes, or NULL if there are fewer. */
static inline const uint8_t *bytes_take(struct byte_reader *reader, uint64_t size)
{
    if (size > bytes_left(reader) || !reader->next) {
        bytes_fail(reader);
        return NULL;
    }
    reader->next += size;
    return reader->next - size;
}

/* An unsigned value of `width` bytes, at most 8. */
static inline uint64_t bytes_fixed(struct byte_reader *reader, size_t width)
{
    uint64_t value = 0;
    const uint8_t *data = bytes_take(reader, width);
    if (data)
        __builtin_memcpy(&value, data, width);
    return value;
}

/* Unsigned LEB128. */
static inline uint64_t bytes_number(struct byte_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    bytes_fail(reader);
    return 0;
}

/* Signed LEB128. */
static inline int64_t bytes_signed(struct byte_reader *reader)
{
    const uint8_t *start = reader->next;
    uint64_t value = bytes_number(reader);
    size_t bits = 7 * (size_t)(reader->next - start);
    if (!reader->failed && bits < 64 && (reader->next[-1] & 0x40))
        value |= UINT64_MAX << bits;
    return (int64_t)value;
}

/* A length, then that many bytes: text or data. Empty on failure. */
static inline struct byte_span bytes_span(struct byte_reader *reader)
{
    uint64_t size = bytes_number(reader);
    const uint8_t *data = bytes_take(reader, size);
    return data ? (struct byte_span){data, size} : (struct byte_span){(const uint8_t *)"", 0};
}
