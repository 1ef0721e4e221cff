/* What code in the cache can ask of the engine, and what a tool gets to instrument with.
 *
 * Emitted code must not fault, must not touch the program's stack, and must give back every
 * register that it borrows, but see loans.h. A signal is never delivered within it: the engine
 * steps to its end. Shared routines belong in code_cache.cold, where stepping can follow them. */
#pragma once

#include "exact/counting/counters.h"
#include "exact/translator/x86_64/decoder.h"

/* An instruction that is about to be emitted. */
struct site {
    struct emitter *out;
    struct block *block;
    const struct instruction *instruction;
    /* The rest of the block, for looking ahead. It may leave at any branch among these. */
    const struct instruction *following;
    unsigned following_count;
    const struct instruction *stub; /* The PLT stub that the block's last instruction goes to. */
    unsigned stub_length;
    const bool *live_flags; /* `flags_are_live` for each index of the block. */
    unsigned index;
    bool is_stub;        /* Of a folded PLT stub, whose costs go to the call before it. */
    bool flags_are_live; /* Before the instruction. If not, emitted code may change them. */
};

/* Where the site's costs go. */
struct place site_place(const struct site *site);

/* The instruction causes `amount` of `event` each time. This emits no code. Contexts get only
 * running events this way. */
void site_charge(const struct site *site, unsigned event, unsigned amount);

/* For the builder, after the last site of a block. */
void keep_charges(struct block *block);

static inline struct operand counter_operand(uint32_t slot)
{
    return in_thread(offsetof(struct thread, counters) + slot * sizeof(uint64_t));
}

static inline struct operand event_operand(unsigned event)
{
    return in_thread(offsetof(struct thread, events) + event * sizeof(uint64_t));
}

/* Sees and may change the registers in thread->machine; the pc there is meaningless. It runs on
 * the engine's stack, and must not park. To act between instructions, it sets needs_attention. */
typedef void helper_function(struct thread *thread, void *argument);

struct helper {
    helper_function *function;
    void *argument;
};

/* Keeps all registers and flags, and goes on after the emitted code. */
void emit_helper_call(struct emitter *out, helper_function *function, void *argument);

/* From the hot code, if the zero flag is set. */
void emit_helper_call_if_zero(helper_function *function, void *argument);

/* Sends the thread to dispatch_exit, with `argument`. Returns the start of the code. */
const uint8_t *emit_dispatch(struct emitter *out, uint32_t argument);
