/* Keeps the program's timers from starving it.
 *
 * A handler takes longer under the engine, so a fast timer can fire again before it has returned,
 * every time. When handlers have left a thread less than a quarter of its time, its timers are set
 * back, so that it gets that much. To the program they are merely late, as any timer may be. */
#pragma once

#include "exact/runtime/process.h"
#include "exact/runtime/thread.h"

bool is_from_timer(const siginfo_t *info);

/* Makes a call that sets or deletes a timer. */
long timers_change(struct thread *thread, const struct system_call *call);

/* Returns true if the signal's timer will fire again in its place, so it must not be delivered. */
bool timers_put_off(struct thread *thread, const struct arrival *arrival);

/* `frame` is the address of the handler's signal frame. */
void timers_handler_began(struct thread *thread, const struct arrival *arrival, uint64_t frame);
void timers_handler_ended(struct thread *thread, uint64_t frame);

/* Signals have just been let in again. */
void timers_program_resumed(struct thread *thread);
