/* Does in C what linked code does: counts a path, and keeps the shadow stack. Every transfer comes
 * here the first time; those that are never linked come here always. */
#pragma once

#include "exact/translator/blocks.h"

/* `times` may be negative, to take a count back. */
void count_path(struct thread *thread, const struct path *path, int64_t times);

/* For an exit that falls, jumps or calls to the thread's pc. */
void transfer_through(struct thread *thread, struct exit *exit);

/* Makes a return that has been counted already. */
void transfer_by_return(struct thread *thread, uint64_t popped_arguments);
