/* The routine to which a failed check goes. It is the common case of cache_model.h, generated for
 * the chosen geometry, and several times faster than a call into the engine. It leaves the rest to
 * finish_run. It keeps all registers, changes the flags, and goes on at the run's `resume`. */
#pragma once

#include <stdint.h>

/* Emits it if the code cache has none. It expects the core's pending `run` and `address`. */
const uint8_t *miss_routine(void);

/* The tool's `flushing` hook. */
void forget_miss_routine(void);
