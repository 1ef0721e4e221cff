/* All threads that share the code cache, and how one of them stops the others.
 *
 * A thread is parked while it is in a system call or waits here. A parked thread holds no pointer
 * into the code cache and changes no counter, so it counts as stopped and is never signalled.
 * A running one is poked with a signal, and parks at its next instruction. */
#pragma once

#include "exact/runtime/lock.h"
#include "exact/runtime/thread.h"

enum {
    /* The C libraries keep this one for themselves, and let no program block it. */
    POKE_SIGNAL = 33,
    POKE_VALUE = 0x736f6e64,
};

/* Guards the code cache and all that describes it. Its holder never parks. */
extern struct lock translator_lock;

void world_park(struct thread *thread);
/* Waits until the thread may run. */
void world_unpark(struct thread *thread);

bool world_is_parked(const struct thread *thread);

/* Guards the list of threads and all below. `self` is NULL in the engine's own thread. */
void world_lock(struct thread *self);
void world_unlock(void);

struct thread *world_first_thread(void);
/* The thread starts parked. */
void world_add(struct thread *thread);
void world_remove(struct thread *thread);

/* Stops the other threads of `process`, or of all if that is NULL. Returns false if one has not
 * stopped after `milliseconds`, which takes a program that blocks the poke. */
bool world_stop(struct thread *self, const struct process *process, unsigned milliseconds);
void world_resume(void);

/* In a forked child: frees every other thread. */
void world_keep_only(struct thread *self);
