/* Where a thread comes whenever it leaves translated code. switch.S calls the three dispatch
 * functions on the engine's stack, and goes on at the code that they return. */
#pragma once

#include "exact/runtime/thread.h"

void dispatcher_init(void);

const uint8_t *dispatch_exit(struct thread *thread);
const uint8_t *dispatch_helper(struct thread *thread);
/* Goes on at the thread's pc. Here it holds nothing of the cache, and can stop or take a signal. */
const uint8_t *dispatch_resume(struct thread *thread);

/* Saves all counts and forgets all translations. The whole world must be stopped. */
void dispatcher_flush(void);
