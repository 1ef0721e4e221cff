/* Turns a thread's registers into a stack id: walks the stack, tidies it, and interns it.
 * The thread may be the caller's own, at signal time, or a blocked one of another process. */
#pragma once

#include "stacks/modules.h"
#include "stacks/status.h"
#include "stacks/tree.h"

/* One process's stacks. */
struct stack_store {
    struct module_table modules;
    struct stack_tree tree;
    bool has_shortened_recursion;
};

enum {
    FRAME_CAPACITY = 1024 /* A deeper stack loses its middle. */
};

/* Scratch space and caches for one walk at a time, all in one store.
 * It is walker_size() zeroed bytes, aligned to 16, which are touched only as needed. */
struct walker;
size_t walker_size(void);
void walker_deinit(struct walker *walker);
struct unwinder *walker_unwinder(struct walker *walker);
struct python_finder walker_python_finder(struct walker *walker, const struct stack_store *store);
/* For when the store's tree has been emptied. */
void walker_forget_stacks(struct walker *walker);

struct capture {
    struct unwind_registers registers;
    const struct thread_status *status;
    uintptr_t direct_start, direct_end; /* As in unwind_target. */
    uintptr_t innermost_call; /* Unless 0, the frames inside the one at this address are dropped. */
    bool shortens_recursion;
    struct unwind_trace *trace; /* May be NULL. */
    /* Results. The trace's words identify the stack, and are safe to read again. */
    bool is_traced;
    /* Those of `status`, unless it is a worker's whose region has ended. */
    enum activity activity;
    uint32_t region;
};

/* These give NO_STACK when memory has run out. */
uint32_t capture_stack(struct stack_store *store, struct walker *walker, struct capture *capture);
/* For frames that were found some other way. The verdict says how they end. */
uint32_t capture_frames(struct stack_store *store, struct walker *walker,
                        const struct unwind_stack *stack, enum unwind_verdict verdict);
uint32_t capture_address(struct stack_store *store, uint32_t callers, uintptr_t address);
