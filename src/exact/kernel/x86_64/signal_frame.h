/* The frame that the kernel would put on the program's stack for a signal handler. */
#pragma once

#include <ucontext.h>

#include "exact/runtime/process.h"
#include "exact/runtime/thread.h"

/* Leaves the registers as at the handler's start. Returns false if the stack has no room. */
bool signal_frame_push(struct thread *thread, const struct arrival *arrival,
                       const struct signal_action *action);

/* Takes the registers, signal mask and alternate stack from it. Returns false if it is no frame. */
bool signal_frame_pop(struct thread *thread, uint64_t address);

/* All but the pc, and of the flags only those that a program can set. */
void registers_from_context(struct registers *registers, const mcontext_t *context);

/* What the processor reports for an instruction that cannot be fetched or decoded. */
struct fault_details fetch_fault_details(const siginfo_t *info);

/* Whether the processor could map the address at all. With five levels of page tables more can be,
 * but the kernel gives those only to a program that asks. */
static inline bool is_canonical(uint64_t address)
{
    return (int64_t)(address << 16) >> 16 == (int64_t)address;
}
