/* Carries a process's recording across an exec. The old image ends its file with a warning that the
 * next program could not be sampled, and a record of how to go on. A new image that is sampled
 * after all cuts both off again. */
#pragma once

#include "sampler/process/image.h"

/* `kept_size` is the size to which the next image cuts the file. `path` may be NULL. */
void handover_put(struct record_buffer *out, const char *path, long kept_size,
                  struct earlier_time earlier);

/* Takes up the open file of `size` bytes. False if it does not end with a handover. */
bool handover_accept(long size, struct earlier_time *earlier);
