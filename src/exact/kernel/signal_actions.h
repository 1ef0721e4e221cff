/* What the program has asked to happen on each signal, and what the kernel is told instead.
 * The engine's handler takes every signal that the program handles or would die of, and those
 * that the engine needs itself. The rest are left to the kernel. */
#pragma once

#include "exact/runtime/process.h"
#include "exact/runtime/thread.h"

enum {
    HANDLER_DEFAULT = 0,
    HANDLER_IGNORE = 1
};

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

/* What an instruction can raise. The kernel kills a thread that has the one it raises blocked. */
#define FAULT_SIGNALS                                                                              \
    (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) |          \
     SIGNAL_BIT(SIGTRAP))

bool is_fatal_by_default(int signal);

/* Takes the present actions as the program's, after an exec. */
void signal_actions_init(struct process *process);

/* What the kernel does on exec: handlers go, and ignored signals stay ignored. */
void signal_actions_clear_handlers(struct process *process);

/* Around an exec, so that the next program inherits what this one ignores. */
void signal_actions_hand_over(const struct process *process);
void signal_actions_take_back(const struct process *process);

/* For delivering the signal, which resets an action that is for one time only. */
struct signal_action signal_action_use(struct process *process, int signal);

/* Makes the kernel take its default action. */
void signal_action_give_up(int signal);

long emulate_sigaction(struct thread *thread, const struct system_call *call);
