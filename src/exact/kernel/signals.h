/* Delivers signals to the program, between two of its instructions.
 *
 * When one arrives, the engine holds all further ones back until the thread reaches the
 * dispatcher. So at most one waits here, and the kernel keeps the rest in its own order. */
#pragma once

#include "exact/kernel/signal_actions.h"

/* Faults stay open, since the engine steps and probes memory with them. */
#define HELD_SIGNALS (~FAULT_SIGNALS)

/* Returns the mask that it replaces. */
uint64_t set_signal_mask(uint64_t mask);

/* Holds signals until the dispatcher next delivers. Returns false if one has arrived already. */
bool signals_hold(struct thread *thread);

/* Starts the handler of what has arrived, or dies of it, and lets signals in again. */
void signals_deliver(struct thread *thread);

/* A fault of the instruction at the thread's pc. */
void signals_raise(struct thread *thread, int signal, int code, uint64_t address);
void signals_raise_fetch_fault(struct thread *thread);

bool signals_are_handled(const struct thread *thread, int signal);

/* Sets all registers, so it has no result. Signals must be held. */
void emulate_sigreturn(struct thread *thread);
