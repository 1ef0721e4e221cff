/* The code between blocks: it counts a path, keeps the shadow stack, and picks among the targets
 * of an indirect exit. Each of these emits into the hot code and returns the start.
 * Code that leads to a block that has no code yet falls through into it. */
#pragma once

#include "exact/counting/calls.h"
#include "exact/translator/deferred_counts.h"
#include "exact/translator/x86_64/instrument.h"

enum {
    /* The dispatcher's argument for a return that has been counted but not yet made. */
    DISPATCH_RETURN = UINT32_MAX,
    /* For a path that has been counted, and has set the pc. */
    DISPATCH_COUNTDOWN = UINT32_MAX - 1,
};

/* No code can be there: it is not canonical. */
#define NO_TARGET (UINT64_C(1) << 63)

/* Once for each filling of the cache. Returns the landing of an edge that is not linked. */
const uint8_t *emit_shared_code(void);

/* The jump that linking aims. Until then it leads to the dispatcher. */
void emit_exit_jump(struct exit *exit, enum condition condition);

/* The path of an indirect exit goes to `otherwise` if the target is not its own. Unless `when_hot`
 * is NULL, it is called with the path's block whenever the path has been taken often. */
const uint8_t *emit_path(const struct path *path, const uint8_t *otherwise,
                         helper_function *when_hot);

/* Leads from one block of a trace into the next, or to the exit's jump if the program does not. */
void emit_trace_edge(struct path *trace_edge, const struct open_call *innermost);

/* Where a return from `edge` goes on. `next` is NULL for a tail call. */
const uint8_t *emit_landing(struct edge *edge, const struct block *next);

/* Jumps to the entry of `table` that target_table_index gives. */
const uint8_t *emit_table_lookup(const struct target_table *table);
unsigned target_table_index(const struct target_table *table, uint64_t target);

/* In the dispatcher: gives the program back what an exit borrowed, and returns what rcx held. */
uint64_t give_back_registers(struct thread *thread);
