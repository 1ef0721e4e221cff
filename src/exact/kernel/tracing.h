/* A leak checker stops the program's threads with ptrace, from a child that shares their memory and
 * so the engine's locks too. */
#pragma once

#include "exact/runtime/thread.h"

/* Whether it is a call of ptrace that stops such a thread. */
bool attaches_to_sharer(const struct thread *self, const struct system_call *call);

/* Makes that call while the thread is parked, so that the child never waits for it. */
long attach_to_sharer(struct thread *self, const struct system_call *call);
