/* The routines of switch.S: the ways between translated code, the engine and the kernel.
 * The labels within them are for the signal handler, which must know where it struck. */
#pragma once

#include <asm/prctl.h>

#include "base/syscall.h"
#include "exact/runtime/x86_64/registers.h"

/* Translated code jumps to these. They call dispatch_exit and dispatch_helper. */
void switch_from_exit(void);
void switch_from_helper(void);

/* Abandons the current stack, calls dispatch_resume, and runs the program. */
_Noreturn void switch_to_program(void);

/* From the last look at `needs_attention` to the jump into translated code. Can start over. */
extern const char switch_leaving[], switch_left[];

/* Returns SYSCALL_NOT_MADE if the thread needs attention first, or if a signal interrupted the
 * call and the kernel would make it again. */
long interruptible_system_call(const struct system_call *call);
extern const char system_call_pending[], system_call_made[], system_call_not_made[];

/* Makes a call that creates a thread or process. The child calls `start` on `stack`, with
 * `argument` and the stack pointer that the kernel gave it. */
long clone_onto_stack(const struct system_call *call, void *stack,
                      void (*start)(void *argument, uint64_t stack_pointer), void *argument);

_Noreturn void unmap_and_exit(void *pages, size_t size, int status);

/* Copies to or from the program's memory. Returns false if that faults. */
bool guarded_copy(void *destination, const void *source, size_t size);
/* Returns false if the area is not one that xrstor accepts. */
bool guarded_xrstor(const void *area, uint64_t features);
extern const char guarded_start[], guarded_failure[];

/* What the kernel is given in place of on_signal, and to return by. */
void enter_handler(void);
void return_from_handler(void);

static inline void set_current_thread(struct thread *thread)
{
    raw_syscall(SYS_arch_prctl, ARCH_SET_GS, thread);
}

static inline struct thread *current_thread(void)
{
    struct thread *thread;
    __asm__ volatile("mov %%gs:%c1, %0" : "=r"(thread) : "i"(STATE_SELF));
    return thread;
}
