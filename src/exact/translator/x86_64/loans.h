/* Registers that a tool keeps from one instruction to the next, through a block and along a trace.
 * Each block remembers which are on loan where, so every way out of it gives them back. */
#pragma once

#include "exact/translator/blocks.h"
#include "exact/translator/x86_64/instrument.h"

enum {
    /* Exits and helpers use the others without asking. */
    LENDABLE_REGISTERS = 0xffff & ~(1 << RAX | 1 << RCX | 1 << RDX | 1 << RSP)
};

/* Call it at each site, before the next two. */
void loans_begin_step(const struct site *site);

/* The tool must repay a register before an instruction that uses it. */
void emit_take_loan(const struct site *site, enum gpr gpr);
void emit_repay_loans(const struct site *site, unsigned registers);

/* For a way out of `block` after `length` instructions: as code, and in the engine. */
void emit_end_of_loans(struct emitter *out, const struct block *block, unsigned length);
void end_loans(struct thread *thread, const struct block *block, unsigned length);
