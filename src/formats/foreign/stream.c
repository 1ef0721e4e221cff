#include "formats/foreign/stream.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "support/error.h"

enum {
    FIRST_CAPACITY = 256 << 10
};

struct stream {
    gzFile file;
    char *buffer; /* Has room for a zero after `capacity`. */
    size_t capacity;
    size_t start; /* The unread bytes are those from `start` to `end`. */
    size_t end;
    enum stream_state state;
    const char *failure;
};

/* Returns false if nothing more could be read. */
static bool refill(struct stream *stream)
{
    if (stream->state != STREAM_GOOD)
        return false;
    stream->end -= stream->start;
    memmove(stream->buffer, stream->buffer + stream->start, stream->end);
    stream->start = 0;
    if (stream->end == STREAM_LINE_LIMIT) {
        stream->state = STREAM_LINE_TOO_LONG;
        return false;
    }
    if (stream->end == stream->capacity) {
        stream->capacity *= 2;
        stream->buffer = g_realloc(stream->buffer, stream->capacity + 1);
    }
    int count = gzread(stream->file, stream->buffer + stream->end,
                       (unsigned)(stream->capacity - stream->end));
    if (count > 0) {
        stream->end += (size_t)count;
        return true;
    }
    int code;
    gzerror(stream->file, &code);
    if (code != Z_OK) {
        stream->state = code == Z_BUF_ERROR ? STREAM_CUT_SHORT : STREAM_FAILED;
        stream->failure = code == Z_ERRNO ? g_strerror(errno) : "its compressed data is damaged";
    }
    return false;
}

struct stream *stream_open(const char *path, GError **error)
{
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        (void)fail(error, "%s cannot be opened: %s.\nCheck its name and its permissions.", path,
                   g_strerror(errno));
        return NULL;
    }
    gzbuffer(file, FIRST_CAPACITY / 4);
    struct stream *stream = g_new(struct stream, 1);
    *stream = (struct stream){
        .file = file, .buffer = g_malloc(FIRST_CAPACITY + 1), .capacity = FIRST_CAPACITY};
    refill(stream);
    return stream;
}

void stream_close(struct stream *stream)
{
    gzclose(stream->file);
    g_free(stream->buffer);
    g_free(stream);
}

struct byte_span stream_head(const struct stream *stream)
{
    return (struct byte_span){(const uint8_t *)stream->buffer, stream->end};
}

bool stream_read_line(struct stream *stream, struct text_line *line)
{
    char *line_end;
    do
        line_end = memchr(stream->buffer + stream->start, '\n', stream->end - stream->start);
    while (!line_end && refill(stream));
    if (!line_end && (stream->start == stream->end || stream->state >= STREAM_LINE_TOO_LONG))
        return false;

    line->text = stream->buffer + stream->start;
    line->is_terminated = line_end != NULL;
    line->size = line_end ? (size_t)(line_end - line->text) : stream->end - stream->start;
    line->text[line->size] = '\0';
    stream->start += line->size + line->is_terminated;
    return true;
}

struct byte_span stream_read(struct stream *stream, size_t size)
{
    while (stream->end - stream->start < size && refill(stream))
        continue;
    struct byte_span taken = {(const uint8_t *)stream->buffer + stream->start,
                              MIN(size, stream->end - stream->start)};
    stream->start += taken.size;
    return taken;
}

enum stream_state stream_state(const struct stream *stream)
{
    return stream->state;
}

const char *stream_failure(const struct stream *stream)
{
    return stream->failure;
}
