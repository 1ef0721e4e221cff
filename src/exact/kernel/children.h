/* fork, vfork, clone and clone3. The kernel makes every child just as the program asked; the child
 * then enters the engine with a thread, and if need be a process and a file, of its own. */
#pragma once

#include "exact/runtime/thread.h"

/* Returns in the parent only. Signals must be held. */
long emulate_clone(struct thread *thread, const struct system_call *call);

/* Makes the calling thread the first of a process that has not been recorded yet. `file` is the
 * one to append to after an exec, or NULL. */
void begin_process(struct thread *thread, const char *file);
