/* A clock that costs a few nanoseconds, for wrappers that time every call. Its rate is not known
 * beforehand, so ticks are kept as they are and turned into time when they are written. */
#pragma once

#include "sampler/arch/ticks.h"
#include "sampler/extension.h"

/* One moment on both clocks. */
struct tick_mark {
    uint64_t ticks;
    uint64_t elapsed;
};

/* Like sampler_elapsed, it stands still once --duration is over. */
struct tick_mark tick_mark_now(void);

static inline double nanoseconds_per_tick(struct tick_mark earlier, struct tick_mark later)
{
    return later.ticks > earlier.ticks
               ? (double)(later.elapsed - earlier.elapsed) / (double)(later.ticks - earlier.ticks)
               : 0;
}

/* Processors' clocks can differ a little, and a thread may move between them. */
static inline uint64_t ticks_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}
