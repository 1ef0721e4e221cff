/* Ways to call a function that C has no words for. */
#pragma once

/* Calls function(argument) on the stack that ends at `stack_end`, which is aligned to 16. */
void call_on_stack(void *argument, void (*function)(void *), void *stack_end);

/* Calls function(argument) in a new task that borrows the caller's stack, so `clone_flags` must
 * include CLONE_VM and CLONE_VFORK. Returns once it has ended, with its id or -errno. */
long call_in_clone(void *argument, void (*function)(void *), unsigned long clone_flags);
