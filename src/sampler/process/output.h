/* This process's file in the profile. Its descriptor is kept far above the program's own, and is
 * checked before each use, since the program may close it. Safe at signal time, in one thread at a
 * time. Results are -errno on failure. */
#pragma once

#include "recording/writer.h"

/* Creates the file, or finds the one from before an exec. */
int output_open(void);
/* In a forked child. */
void output_forget(void);

/* Whether `sonde record` has sampled this process from outside, before its last exec. */
bool output_follows_static_program(void);

/* Without its folder. */
const char *output_name(void);

long output_size(void);
int output_read(void *bytes, size_t size, long offset);
int output_truncate(long size);

/* Appends the buffers and empties them. After a failure the file is as it was. */
int output_append(struct record_buffer *buffers, size_t count);

/* After the last append: fails if a file server has refused some of what was written. */
int output_check_stored(void);

/* Replaces all after the first `kept` bytes by the buffers, and empties them.
 * A reader, or a kill, finds either the old file or the new one. */
int output_replace(long kept, struct record_buffer *buffers, size_t count);

/* Needs neither the lock nor the process's descriptors, so a child of vfork may call it. It does
 * nothing while another thread is appending. */
void output_append_from_outside(struct record_buffer *buffer);
