/* Takes a sample of the calling thread. Runs at signal time, with all signals blocked. */
#pragma once

#include "sampler/threads/clock.h"

/* `context` is the handler's third argument. Needs almost nothing of the stack it is called on. */
void take_sample(enum tick tick, const void *context);
