/* How long the process was in regions, and how many threads were at work in them.
 *
 * The first is timed. The second would need every thread to write one shared counter, so instead a
 * census now and then reads the threads' histories. It asks about the past, because a thread that
 * stops to take a sample soon has the others waiting for it. */
#pragma once

#include "sampler/openmp/thread.h"

/* Around each region that is not nested. Several threads may be in such regions at once. */
void parallel_time_begin(const struct openmp_thread *self, uint64_t now);
void parallel_time_end(uint64_t now);

/* These are safe at signal time. */
void utilisation_note_sample(const struct sample *sample);
void utilisation_before_flush(void);
void utilisation_put(const struct flush *flush, double nanoseconds_per_tick);

/* In a forked child. */
void utilisation_forget(void);
