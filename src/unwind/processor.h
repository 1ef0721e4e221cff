/* What the unwinder needs to know of the processor's machine code and of its signal frames. */
#pragma once

#include "unwind/arch/frame_size.h"
#include "unwind/rule.h"

bool follows_call(struct target_memory *memory, uintptr_t return_address);

/* Whether `pc` is in the code that a signal handler returns to. */
bool is_signal_return(struct target_memory *memory, uintptr_t pc);

/* Whether this is the return address that makecontext gives to a coroutine. */
bool is_coroutine_return(struct target_memory *memory, uintptr_t return_address);

/* Whether `pc` is in the start-up code of a dynamic linker with this entry point. */
bool is_linker_start(struct target_memory *memory, uintptr_t entry, uintptr_t pc);

/* Whether the function from `start` to `end` is like those in which a C library calls main or a
 * thread's function: the call before `return_address` goes through a pointer, and then it ends the
 * thread itself, or hands the result to a function that does. */
bool is_thread_starter(struct target_memory *memory, uintptr_t start, uintptr_t end,
                       uintptr_t return_address);

/* Replaces the registers at a signal return by those that the signal interrupted. */
bool restore_interrupted(struct target_memory *memory, struct unwind_registers *registers);

/* The rule at a function's first instruction. */
void rule_at_function_entry(struct unwind_rule *rule);

/* Derives a rule by following the code from `pc` to a return. */
bool infer_rule(struct symbolic_machine *machine, struct target_memory *memory, uintptr_t pc,
                bool interrupted, struct unwind_rule *rule);
