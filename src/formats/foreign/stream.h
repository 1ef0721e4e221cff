/* A file that is read once from start to end, gzipped or not. A pipe will do. */
#pragma once

#include <glib.h>

#include "base/bytes.h"
#include "support/cleanup.h"

enum {
    STREAM_LINE_LIMIT = 16 << 20
};

enum stream_state {
    STREAM_GOOD,
    STREAM_CUT_SHORT, /* The compressed data ended early. */
    STREAM_LINE_TOO_LONG,
    STREAM_FAILED, /* See stream_failure. */
};

struct stream;

struct text_line {
    char *text; /* Ends with a zero in place of its line end. Valid until the next read. */
    size_t size;
    bool is_terminated; /* Only the last line may lack its line end. */
};

/* NULL on failure. */
struct stream *stream_open(const char *path, GError **error);
void stream_close(struct stream *stream);
DEFINE_CLEANUP(stream, stream_close)

/* The first few hundred kilobytes, to tell formats apart by. Valid until the first read. */
struct byte_span stream_head(const struct stream *stream);

/* Returns false when no line is left, for whichever reason stream_state gives. */
bool stream_read_line(struct stream *stream, struct text_line *line);

/* The next `size` bytes, at most STREAM_LINE_LIMIT, or fewer at the end. Valid until the next read.
 */
struct byte_span stream_read(struct stream *stream, size_t size);

enum stream_state stream_state(const struct stream *stream);
const char *stream_failure(const struct stream *stream);
