/* The two kinds of field in the wire format of Protocol Buffers that pprof uses. */
#pragma once

#include <glib.h>
#include <stdint.h>

static inline void protobuf_put_varint(GString *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

static inline void protobuf_put_number(GString *message, unsigned field, uint64_t value)
{
    protobuf_put_varint(message, field << 3);
    protobuf_put_varint(message, value);
}

/* Text, a nested message or packed numbers. Leaves `bytes` empty, ready for the next. */
static inline void protobuf_move_bytes(GString *message, unsigned field, GString *bytes)
{
    protobuf_put_varint(message, field << 3 | 2);
    protobuf_put_varint(message, bytes->len);
    g_string_append_len(message, bytes->str, (gssize)bytes->len);
    g_string_truncate(bytes, 0);
}
