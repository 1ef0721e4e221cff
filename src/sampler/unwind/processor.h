/* What the unwinder needs to know of the processor's machine code and of its signal frames. */
#pragma once

#include "sampler/unwind/rule.h"
#include "sampler/unwind/x86_64/symbolic.h"

enum call_kind {
    CALL_NONE,
    CALL_DIRECT,
    CALL_INDIRECT
};

/* The call that would return to this address. A direct one, also through the GOT, gives its callee.
 */
enum call_kind call_before(struct target_memory *memory, uintptr_t return_address,
                           uintptr_t *callee);

/* Whether `callee` is `function`, or a PLT stub or short wrapper that jumps there. */
bool leads_to(struct target_memory *memory, uintptr_t callee, uintptr_t function);

/* Whether `pc` is in the code that a signal handler returns to. */
bool is_signal_return(struct target_memory *memory, uintptr_t pc);

/* Whether this is the return address that makecontext gives to a coroutine. */
bool is_coroutine_return(struct target_memory *memory, uintptr_t return_address);

/* Whether `pc` is in the start-up code of a dynamic linker with this entry point. */
bool is_linker_start(struct target_memory *memory, uintptr_t entry, uintptr_t pc);

/* Replaces the registers at a signal return by those that the signal interrupted. */
bool restore_interrupted(struct target_memory *memory, struct unwind_registers *registers);

/* The rule at a function's first instruction. */
void rule_at_function_entry(struct unwind_rule *rule);

/* Derives a rule by following the code from `pc` to a return. */
bool infer_rule(struct symbolic_machine *machine, struct target_memory *memory, uintptr_t pc,
                bool interrupted, struct unwind_rule *rule);

/* How far at least the function's prologue has moved the stack pointer below the frame pointer
 * by the time it is at `pc`. */
size_t least_frame_size(struct symbolic_machine *machine, struct target_memory *memory,
                        uintptr_t function, uintptr_t pc);

/* The return address lies this far above where a frame pointer points. */
enum {
    RETURN_ADDRESS_ABOVE_FRAME_POINTER = 8
};
