/* What the sampler calls of the OpenMP hooks; see extension.h for when. */
#pragma once

#include "sampler/extension.h"

void openmp_start_image(bool is_forked);
void openmp_end_thread(struct sampled_thread *thread);
void openmp_note_sample(struct sampled_thread *thread, const struct sample *sample);
/* In nanoseconds. */
double openmp_tick(void);
void openmp_before_flush(void);
void openmp_flush(const struct flush *flush);

enum {
    WAITING_ACTIVITY_LIMIT = ACTIVITY_OPENMP_LOCK_WAIT + 1
};

/* A thread's waits between two of its samples, as far as they have ended. */
struct recent_waits {
    uint64_t time[WAITING_ACTIVITY_LIMIT]; /* By activity. */
    uint32_t region;                       /* Of the last. */
};

/* In nanoseconds, and starts them anew. At signal time, in the sampled thread. */
struct recent_waits openmp_take_waits(struct sampled_thread *thread, const struct sample *sample);
