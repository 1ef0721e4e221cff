/* Finds what the last thread to reach a barrier ran for longer than its team.
 *
 * A thread keeps its samples since the last barrier. When it arrives, each counts towards the
 * team's mean, and also for the last thread if all others are waiting already. The difference of
 * the two sums is the barrier's imbalance, divided among the stacks. A thread without samples does
 * nothing.
 */
#pragma once

#include "sampler/openmp/team.h"

/* At signal time. */
void lateness_note_sample(struct openmp_thread *self, const struct sample *sample);
void lateness_put(const struct flush *flush);

/* For a thread with recent work that has begun to wait at a barrier, or waits again after a task.
 */
void lateness_note_arrival(struct openmp_thread *self, bool is_after_task);

/* In a forked child, before its threads are forgotten. */
void lateness_forget(void);
