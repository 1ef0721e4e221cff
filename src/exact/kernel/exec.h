/* execve and execveat. The engine executes itself, and hands the new program over to it. */
#pragma once

#include "exact/runtime/thread.h"

/* Returns only on failure. Signals must be held. */
long emulate_exec(struct thread *thread, const struct system_call *call);
