/* A thread's latest MPI calls, and the samples in the gap since the last of them.
 * They tell what a rank did before it was late. Only the thread itself uses its history. */
#pragma once

#include "recording/wait_records.h"
#include "sampler/mpi/totals.h"

/* A call that has just returned. If it ends a run of polls, it stands for the run. */
struct timing {
    const struct history *history;
    struct site *site;
    uint64_t entered, left;
    uint64_t inside; /* Less than all, if the polls had work between them. */
    uint64_t gap;    /* Before `entered`. */
};

/* For each call, in its turn. `is_in_vain` for a test or probe that found nothing. */
void history_add_call(struct sampled_thread *thread, struct timing *timing, bool is_in_vain);

/* Then, for a test or probe: makes `timing` stand for its site's polls since the last success. */
void history_join_polls(struct timing *timing, bool is_in_vain);

/* Fills in the operation's past: the latest long stretches, within `horizon` before it. */
void history_recall(const struct history *history, uint64_t horizon, struct operation *operation);

/* At signal time. */
void history_note_sample(struct sampled_thread *thread, const struct sample *sample);

void history_end_thread(struct sampled_thread *thread);
