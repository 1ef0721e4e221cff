/* Finds what the last thread to reach a barrier ran for longer than its team.
 *
 * A thread keeps its samples since the last barrier. When it arrives, each counts towards the
 * team's mean, and also for the last thread if all others are waiting already. The difference of
 * the two sums is the barrier's imbalance, divided among the stacks. A thread without samples does
 * nothing. A wait for tasks counts as a barrier. For the team around a nested region, all that its
 * master did there is work, and so is its waiting.
 */
#pragma once

#include "sampler/openmp/team.h"

/* At signal time. */
void lateness_note_sample(struct openmp_thread *self, const struct sample *sample);
void lateness_put(const struct flush *flush);

/* For a thread with recent work that has begun to wait at a barrier, or waits again after a task.
 */
void lateness_note_arrival(struct openmp_thread *self, bool is_after_task);

/* For the master of a nested team, while it still waits. The region stands for the code. */
void lateness_note_inner_wait(struct openmp_thread *self, uint64_t ticks);

/* In a forked child, before its threads are forgotten. */
void lateness_forget(void);
