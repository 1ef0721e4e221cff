#pragma once

/* Calls function(argument) on the stack that ends at `stack_end`, which is aligned to 16. */
void call_on_stack(void *argument, void (*function)(void *), void *stack_end);
