/* Builds records in memory and appends them to a file, whole records at a time.
 * A zeroed struct is an empty buffer. Safe in a signal handler; not shared between threads. */
#pragma once

#include <stdbool.h>

#include "recording/records.h"

struct record_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    size_t record_start;
    bool failed; /* Memory ran out: the buffer will not be written. */
};

/* Every file starts with this. */
void recording_put_header(struct record_buffer *buffer);

void record_begin(struct record_buffer *buffer, unsigned type);
void record_put_number(struct record_buffer *buffer, uint64_t value);
void record_put_signed(struct record_buffer *buffer, int64_t value);
void record_put_span(struct record_buffer *buffer, const void *data, size_t size);
/* NULL is written as empty text. */
void record_put_text(struct record_buffer *buffer, const char *text);
void record_end(struct record_buffer *buffer);

void record_buffer_add(struct record_buffer *buffer, const struct record_buffer *records);

/* Writes everything, through short writes. Returns 0 or -errno, and -EFBIG where a write would
 * raise SIGXFSZ in the program. */
int append_bytes(int descriptor, const void *data, size_t size);

/* The same for the buffer, which it empties.
 * Append nothing to a file after a failure: readers stop at the torn record. */
int record_buffer_write(struct record_buffer *buffer, int descriptor);

/* The same for several, unless `status` is a failure already. It empties them in any case. */
int record_buffers_write(int status, int descriptor, struct record_buffer *buffers, size_t count);

void record_buffer_deinit(struct record_buffer *buffer);

void record_launch(struct record_buffer *buffer, const struct launch_record *launch);
void record_image(struct record_buffer *buffer, const struct image_record *image);
void record_module(struct record_buffer *buffer, const struct module_record *module);
void record_thread(struct record_buffer *buffer, const struct thread_record *thread);
/* Names the values, in order, of the cost records that follow. */
void record_metrics(struct record_buffer *buffer, const struct metric_record *metrics,
                    size_t count);
/* A sentence for the user: a warning about the data, or else a fact for `sonde info`. */
void record_note(struct record_buffer *buffer, bool is_warning, const char *text);
/* Says that the file holds everything up to `elapsed` after the image's start. */
void record_progress(struct record_buffer *buffer, uint64_t elapsed);
void record_ending(struct record_buffer *buffer, const struct end_record *end);
/* Makes the image rank `rank` of `world_size` in `job`. Those two are 0 if unknown. */
void record_rank(struct record_buffer *buffer, uint32_t rank, uint32_t world_size, uint32_t job);
