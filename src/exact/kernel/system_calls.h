/* Every system call of the program comes here. Most go to the kernel as they are. */
#pragma once

#include "exact/runtime/thread.h"

/* Returns false if a signal must be delivered first, and the call be made again after it. */
bool system_call_run(struct thread *thread);
