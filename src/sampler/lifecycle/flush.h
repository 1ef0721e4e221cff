/* Moves what the process has gathered into its file. Flushes are frequent at first and then come
 * once a second; now and then the file is rewritten in its most compact form, so that its size
 * levels off. All of it is safe at signal time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "recording/writer.h"

/* Begins the image at `offset` of the open file. One thread only. */
void flush_first(long offset);

/* Does nothing if another thread is flushing. */
void flush_if_due(uint64_t elapsed);
/* The same, whether it is due or not. */
void flush_early(uint64_t elapsed);

/* Waits for the right to write, for as long as is reasonable. Block signals first. */
bool flush_lock(void);
void flush_unlock(void);

/* With the lock held: writes all that is left. */
void flush_last(bool may_rewrite);
/* With the lock held: appends other records, and empties the buffer. */
void flush_records(struct record_buffer *records);

/* Where the image begins in the file. */
long flush_image_offset(void);

/* Gives up recording, and has the user told why. `error` is -errno. */
void flush_fail(int error);
