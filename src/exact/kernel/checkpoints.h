/* The engine's own thread, which saves the counts every second, so that SIGKILL loses little.
 * The C library does not know of it. It takes no signal, and has descriptors of its own. */
#pragma once

#include "exact/runtime/process.h"

/* If the system allows no further thread, the counts are saved only at the end. */
void checkpoints_start(struct process *process);

/* Returns when the thread is gone. The caller must be parked. */
void checkpoints_stop(void);
