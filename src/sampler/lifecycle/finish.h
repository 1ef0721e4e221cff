/* Ends an image's recording, at an exit or before an exec. May be called from a program's signal
 * handler, and does nothing in a child of vfork. */
#pragma once

#include "sampler/process/image.h"

enum {
    NOTHING_TO_RESUME = -1
};

void finish_for_exit(int status);

/* Ends the recording if --duration is over. Safe at signal time, though it waits for others. */
void finish_if_past_deadline(void);

/* Returns what to pass to resume_after_exec if the exec fails. `is_followed` says that the next
 * program will be sampled from outside. */
long finish_for_exec(const char *path, bool is_followed);
void resume_after_exec(long size);

/* The CPU time of the calling thread and its process up to now. */
struct earlier_time time_so_far(void);

/* In a forked child. */
void finish_forget(void);
