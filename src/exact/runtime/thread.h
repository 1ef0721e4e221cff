/* What the engine keeps for each of the program's threads. While a thread runs, %gs points at its
 * `struct thread`, so threads can share translated code and their counts stay apart. */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/arch/architecture.h"
#include "base/arena.h"
#include "exact/runtime/arch/registers.h"
#include "exact/runtime/context_counts.h"
#include "recording/count_records.h"

enum {
    COUNTER_BITS = 22,
    COUNTER_LIMIT = 1 << COUNTER_BITS,
    THREAD_NAME_SIZE = 16,
    OPEN_CALL_LIMIT = 8,
    SIMULATION_ROOM = 1600 << 10,
};

/* The first thread has translations of its own, which reach its counters without %gs: processors
 * forward a store to the next load several times faster then. The other threads share theirs.
 * Cold code serves all. */
enum code_variant {
    FOR_ANY_THREAD,
    FOR_FIRST_THREAD,
    FOR_BURSTS, /* For any thread during one: see simulation/bursts.h. */
    VARIANT_COUNT
};

enum frame_mark {
    FRAME_IS_COUNTED = 1,  /* See callgrind/collection.c. */
    FRAME_IS_MIRRORED = 2, /* See simulation/mirror.h. */
};

/* One open call. */
struct frame {
    uint64_t stack_pointer; /* On entry to the callee. */
    struct tally *tally;    /* NULL while the thread's calls are paused. */
    uint64_t instructions;  /* The running total on entry. */
    uint32_t edge;          /* Its offset in bytes in the table of edges. */
    uint8_t marks;          /* A new frame has none. */
    uint32_t paused_node : NODE_BITS;
};

static inline uint32_t node_of(const struct frame *frame)
{
    return frame->tally ? frame->tally->node : frame->paused_node;
}

/* A signal for the program that has arrived but is not yet delivered. */
struct arrival {
    siginfo_t info; /* si_signo is 0 if there is none. */
    struct fault_details details;
    uint64_t time; /* Of a timer's signal, on the monotonic clock. */
    bool ends_system_call;
};

/* How much time the handlers of timers have left a thread lately. See exact/kernel/timers.h. */
struct timer_pressure {
    uint64_t window_start;
    uint64_t own_time;
    uint64_t resumed;
    uint64_t respite_end;
    uint64_t handler_frame;
    uint32_t signal_count;
    bool is_resuming;
};

struct thread_signals {
    /* While the engine holds signals back, `program_mask` is the mask that the program set. */
    bool is_held;
    uint64_t program_mask;
    /* The mask of a call such as sigsuspend that is under way. */
    bool has_waiting_mask;
    uint64_t waiting_mask;
    struct arrival arrived;
    /* Those of FAULT_SIGNALS that were sent meanwhile, which holding cannot keep out. */
    uint64_t slipped_signals;
    siginfo_t slipped[SIGSEGV + 1];
    stack_t alternate_stack;
    struct timer_pressure pressure;
};

/* How a thread was asked for. */
struct birth {
    uint64_t flags;
    bool has_own_stack;
};

struct thread {
    struct switch_state machine;

    /* Translated code uses these. */
    struct frame *top;
    uint64_t *owed; /* A leaf's count that still lacks its last pass, or `nothing_owed`. */
    uint64_t nothing_owed;
    const void *landings;                 /* In the first edge, the one for this thread's code. */
    uint64_t open_calls[OPEN_CALL_LIMIT]; /* The stack pointers of the calls within a trace. */
    uint64_t events[EVENT_LIMIT]; /* Running totals, from which inclusive costs are taken. */
    int64_t countdown;            /* In instructions: see `countdown_ended` in tool.h. */
    uint32_t *touched_end;        /* If set, a counter that leaves zero is listed here. */
    int64_t block_grant;
    struct tracker *tracker; /* These three are for exact/callgrind. */

    struct frame *frames; /* The shadow stack; the first is a sentinel. */
    size_t frame_capacity;
    uint64_t stack_origin; /* The highest stack pointer on the stack that `frames` shadows. */

    struct context_counts contexts;

    struct thread_signals signals;
    /* Where a signal took the thread out of a block, until the dispatcher has counted that. */
    struct block *interrupted_block;
    unsigned interrupted_index;
    bool was_repeating;

    struct process *process;
    struct birth birth;
    struct arena exec_scratch; /* A child of vfork leaves it for its parent to free. */
    struct thread *next;
    atomic_uint activity;
    atomic_uint must_stop;
    uint32_t number;
    uint32_t creator;   /* The number of the thread that made it. */
    uint32_t last_fork; /* For dispatcher/openmp.c. */
    uint32_t tid;
    uint64_t start;
    char name[THREAD_NAME_SIZE];
    bool is_described;
    bool has_phase_call; /* For dispatcher/phases.c. */
    bool has_own_code;
    bool is_in_burst;
    bool may_have_deferred; /* It has run translated code since deferred_settle. */

    _Alignas(PAGE_BYTES) uint8_t simulation[SIMULATION_ROOM]; /* Untouched unless it is on. */
    _Alignas(PAGE_BYTES) struct guess guesses[GUESS_LIMIT];
    _Alignas(PAGE_BYTES) uint64_t counters[COUNTER_LIMIT];
};

static inline enum code_variant variant_of(const struct thread *thread)
{
    return thread->is_in_burst    ? FOR_BURSTS
           : thread->has_own_code ? FOR_FIRST_THREAD
                                  : FOR_ANY_THREAD;
}

struct thread *thread_create(struct process *process);
void thread_destroy(struct thread *thread);

/* Makes `thread` the calling thread's own. */
void thread_adopt(struct thread *thread);

/* Runs a new thread, whose registers and shadow stack are set and whose signals are held. */
_Noreturn void thread_run(struct thread *thread);

/* Frees the calling thread's own state and ends it. All signals must be blocked. */
_Noreturn void thread_vanish(struct thread *thread, int status);

/* The stack on which the engine's signal handler runs. */
stack_t thread_signal_stack(const struct thread *thread);

/* Doubles the shadow stack, which may move, if `address` is just past its end. */
bool thread_grow_frames(struct thread *thread, uint64_t address);
