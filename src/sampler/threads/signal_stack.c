#include "sampler/threads/signal_stack.h"

#include "base/syscall.h"
#include "sampler/threads/thread.h"

enum {
    FRAME_SIZE_WITH_AVX512 = 3632,
    HANDLER_NEEDS = 512, /* Until it has moved to the work stack. */
};

static size_t smallest_usable;

void signal_stacks_prepare(size_t frame_size)
{
    smallest_usable = (frame_size ? frame_size : FRAME_SIZE_WITH_AVX512) + HANDLER_NEEDS;
}

static stack_t installed(void)
{
    stack_t now = {.ss_flags = SS_DISABLE};
    raw_syscall(SYS_sigaltstack, 0, &now);
    return now;
}

/* A local array is often left installed after its function has returned. That does no harm as long
 * as no signal comes, and the sampler's come all the time. */
static bool is_local_array(stack_t programs)
{
    const struct thread *thread = this_thread();
    uintptr_t start = (uintptr_t)programs.ss_sp;
    return start >= thread->stack_start && start < thread->stack_end;
}

static void stand_in_if_needed(struct signal_stack *stack, stack_t programs)
{
    bool is_disabled = programs.ss_flags & SS_DISABLE;
    stack->replaced = is_disabled ? (stack_t){.ss_flags = SS_DISABLE} : programs;
    if (is_disabled || programs.ss_size < smallest_usable || is_local_array(programs))
        raw_syscall(SYS_sigaltstack,
                    (&(stack_t){.ss_sp = stack->own, .ss_size = SIGNAL_STACK_SIZE}), 0);
}

void signal_stack_install(struct signal_stack *stack)
{
    stack_t now = installed();
    if (now.ss_sp != stack->own)
        stand_in_if_needed(stack, now);
}

bool signal_stack_remove(struct signal_stack *stack)
{
    return installed().ss_sp != stack->own ||
           raw_syscall(SYS_sigaltstack, &stack->replaced, 0) == 0;
}

int signal_stack_change(struct signal_stack *stack, const stack_t *wanted, stack_t *before)
{
    stack_t old = {0};
    int status = (int)raw_syscall(SYS_sigaltstack, wanted, &old);
    if (status < 0)
        return status;
    if (old.ss_sp == stack->own) {
        int in_use = stack->replaced.ss_flags & SS_DISABLE ? 0 : old.ss_flags & SS_ONSTACK;
        old = stack->replaced;
        old.ss_flags |= in_use;
    }
    if (wanted)
        stand_in_if_needed(stack, *wanted);
    if (before)
        *before = old;
    return 0;
}
