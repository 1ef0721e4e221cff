/* Cache and branch simulation, as a tool of the engine. docs/reference/caches.md explains it. */
#pragma once

#include "exact/runtime/thread.h"

/* Adds the tool and its events, if the settings ask for either simulation. */
void simulation_init(void);

/* While it is off, new code runs without it. Returns whether there is a simulation, and so whether
 * the code cache must be flushed. The world must be stopped. */
bool simulation_switch(bool is_on);

/* Empties the thread's own caches, and the last level, which all share. */
void simulation_empty_caches(struct thread *thread);
