/* The program's alternate signal stack. The kernel has the engine's, so this follows its rules. */
#pragma once

#include "exact/runtime/thread.h"

/* As sigaltstack reports it. */
stack_t alternate_stack_get(const struct thread *thread);

/* Returns 0 or -errno. */
long alternate_stack_set(struct thread *thread, stack_t wanted);

/* Whether a stack pointer is within it. */
bool alternate_stack_holds(const struct thread *thread, uint64_t stack_pointer);

/* Call it when a handler starts. */
void alternate_stack_disarm_if_asked(struct thread *thread);

long emulate_sigaltstack(struct thread *thread, const struct system_call *call);
