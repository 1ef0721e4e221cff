/* The stack on which the kernel delivers the sample signal. It is never the thread's own, which may
 * be nearly full: it is the program's alternate stack if that is fit for it, and else the
 * sampler's. The program sees only its own setting. */
#pragma once

#include <signal.h>
#include <stdbool.h>

enum {
    /* Generous, since the program's SA_ONSTACK handlers may come to run on it. */
    SIGNAL_STACK_SIZE = 256 << 10
};

struct signal_stack {
    void *own;
    stack_t replaced; /* What the program asked for, if the sampler's stands in for it. */
};

/* `frame_size` is what the kernel needs for a signal, or 0 if it does not say. */
void signal_stacks_prepare(size_t frame_size);

/* All of these are for the calling thread. */

void signal_stack_install(struct signal_stack *stack);
/* False if the sampler's stack is still in use. */
bool signal_stack_remove(struct signal_stack *stack);

/* Does what sigaltstack does, as the program sees it. Returns 0 or -errno. */
int signal_stack_change(struct signal_stack *stack, const stack_t *wanted, stack_t *before);
