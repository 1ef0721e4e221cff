#include "recording/writer.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/checksum.h"
#include "base/pages.h"
#include "base/syscall.h"

enum {
    FIRST_CAPACITY = 16 << 10,
    LONGEST_NUMBER = 10
};

__attribute__((noinline)) static bool grow(struct record_buffer *buffer, size_t size)
{
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : FIRST_CAPACITY;
    while (capacity - buffer->size < size)
        capacity *= 2;
    uint8_t *data = pages_resize(buffer->data, buffer->capacity, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

static bool reserve(struct record_buffer *buffer, size_t size)
{
    return size <= buffer->capacity - buffer->size || grow(buffer, size);
}

static void put_raw(struct record_buffer *buffer, const void *data, size_t size)
{
    if (size > 0 && reserve(buffer, size)) {
        memcpy(buffer->data + buffer->size, data, size);
        buffer->size += size;
    }
}

void recording_put_header(struct record_buffer *buffer)
{
    uint32_t version = RECORDING_VERSION;
    put_raw(buffer, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
    put_raw(buffer, &version, sizeof version);
}

void record_buffer_add(struct record_buffer *buffer, const struct record_buffer *records)
{
    buffer->failed |= records->failed;
    put_raw(buffer, records->data, records->size);
}

void record_begin(struct record_buffer *buffer, unsigned type)
{
    const uint8_t frame[RECORD_FRAME_SIZE] = {0};
    buffer->record_start = buffer->size;
    put_raw(buffer, frame, sizeof frame);
    record_put_number(buffer, type);
}

void record_put_number(struct record_buffer *buffer, uint64_t value)
{
    if (!reserve(buffer, LONGEST_NUMBER))
        return;
    uint8_t *next = buffer->data + buffer->size;
    for (; value >= 0x80; value >>= 7)
        *next++ = (uint8_t)(value | 0x80);
    *next++ = (uint8_t)value;
    buffer->size = (size_t)(next - buffer->data);
}

void record_put_signed(struct record_buffer *buffer, int64_t value)
{
    if (!reserve(buffer, LONGEST_NUMBER))
        return;
    uint8_t *next = buffer->data + buffer->size;
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        *next++ = (uint8_t)(value | 0x80);
    *next++ = (uint8_t)(value & 0x7f);
    buffer->size = (size_t)(next - buffer->data);
}

void record_put_span(struct record_buffer *buffer, const void *data, size_t size)
{
    record_put_number(buffer, size);
    put_raw(buffer, data, size);
}

void record_put_text(struct record_buffer *buffer, const char *text)
{
    record_put_span(buffer, text, text ? strlen(text) : 0);
}

void record_end(struct record_buffer *buffer)
{
    size_t size = buffer->size - buffer->record_start - RECORD_FRAME_SIZE;
    if (size > RECORD_SIZE_LIMIT)
        buffer->failed = true;
    if (buffer->failed)
        return;
    uint8_t *start = buffer->data + buffer->record_start;
    const uint32_t frame[] = {(uint32_t)size, checksum(start + RECORD_FRAME_SIZE, size)};
    memcpy(start, frame, sizeof frame);
}

static bool fits_size_limit(int descriptor, size_t size)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    raw_syscall(SYS_getrlimit, RLIMIT_FSIZE, &limit);
    struct stat file = {0};
    return limit.rlim_cur == RLIM_INFINITY || raw_syscall(SYS_fstat, descriptor, &file) != 0 ||
           !S_ISREG(file.st_mode) || (uint64_t)file.st_size + size <= limit.rlim_cur;
}

int append_bytes(int descriptor, const void *data, size_t size)
{
    if (size > 0 && !fits_size_limit(descriptor, size))
        return -EFBIG;
    for (size_t done = 0; done < size;) {
        long written = raw_syscall(SYS_write, descriptor, (const char *)data + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written != -EINTR)
            return written == 0 ? -ENOSPC : (int)written;
    }
    return 0;
}

int record_buffer_write(struct record_buffer *buffer, int descriptor)
{
    int status = buffer->failed ? -ENOMEM : append_bytes(descriptor, buffer->data, buffer->size);
    buffer->size = 0;
    buffer->failed = false;
    return status;
}

int record_buffers_write(int status, int descriptor, struct record_buffer *buffers, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (status == 0)
            status = record_buffer_write(&buffers[index], descriptor);
        buffers[index].size = 0;
    }
    return status;
}

void record_buffer_deinit(struct record_buffer *buffer)
{
    pages_free(buffer->data, buffer->capacity);
    *buffer = (struct record_buffer){0};
}
