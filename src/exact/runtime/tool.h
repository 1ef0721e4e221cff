/* The seam for everything that counts more than instructions, or that counts only some of them.
 * Tools are added before the program starts. With none, they cost nothing. Every hook may be NULL.
 *
 * A hook that is marked "locked" runs under the translator lock. No hook but `at_safe_point` may
 * stop the world or park. Hooks may touch no vector register, so they cannot call the C library. */
#pragma once

#include "exact/runtime/thread.h"

struct edge;
struct elf_file;
struct emitter;
struct instruction;
struct module;
struct path;
struct site;

enum repeat_outcome {
    REPEAT_COUNTED_OUT,
    REPEAT_ENDED_EARLY, /* By its comparison. */
    REPEAT_INTERRUPTED,
};

/* What a folded PLT stub would have done. */
struct stub_work {
    unsigned instructions, reads, writes, jumps;
};

struct tool {
    /* Locked. Emits code that runs before an instruction: see instrument.h. */
    void (*instrument)(const struct site *site);
    /* Locked. Emits code that runs whenever a path is taken, before any call is entered. It may
     * change rcx and the flags. */
    void (*instrument_path)(struct emitter *out, const struct path *path);
    /* The same, for the times that the dispatcher takes a path itself. */
    void (*path_taken)(struct thread *thread, const struct path *path);
    /* The dispatcher has done a stub's work itself. Adds that to `costs`, which is by event. */
    void (*price_stub)(const struct stub_work *work, uint32_t *costs);
    /* A repeated string instruction has run, and its rounds are about to be counted. */
    void (*repeated)(struct thread *thread, uint64_t rounds, enum repeat_outcome outcome);

    /* Locked. May set `splits_lines`. */
    void (*module_added)(struct module *module, const struct elf_file *file);

    /* Locked. Whether calls over a new edge must go through the dispatcher, and so be reported
     * to the next two. `frame` is the top of the shadow stack in both. */
    bool (*observes)(struct edge *edge);
    void (*entered)(struct thread *thread, struct frame *frame);
    void (*leaving)(struct thread *thread, struct frame *frame);
    /* With calls_pause and calls_resume, which may be locked. */
    void (*pausing)(struct thread *thread);
    void (*resuming)(struct thread *thread);
    /* The recorder is about to take the thread's counts. Its calls are paused. */
    void (*collecting)(struct thread *thread);

    void (*before_system_call)(struct thread *thread);
    void (*after_system_call)(struct thread *thread);

    /* Runs between two instructions, after thread->machine.needs_attention was set. */
    void (*at_safe_point)(struct thread *thread);
    /* Runs between two blocks, soon after thread->countdown has fallen below 0. */
    void (*countdown_ended)(struct thread *thread);
    /* Runs ten times a second in the engine's own thread, which may stop the world. */
    void (*tick)(struct process *process);

    /* Before a thread's first instruction, and after its last. */
    void (*thread_started)(struct thread *thread);
    void (*thread_ending)(struct thread *thread);
    void (*thread_destroyed)(struct thread *thread);
    /* Whether a program that is about to be executed should run uncounted. */
    bool (*skips_exec)(const char *path, const char *const *arguments);
    /* All has been written, and the process is about to exit or die. The world is locked,
     * unless the process borrows its memory. */
    void (*process_ended)(struct thread *thread);
    /* The world is stopped, and every block, path and counter is about to be forgotten. */
    void (*flushing)(void);

    struct tool *next;
};

extern struct tool *tools;

#define tell_tools(hook, ...)                                                                      \
    do {                                                                                           \
        for (const struct tool *tool = tools; tool; tool = tool->next) {                           \
            if (tool->hook)                                                                        \
                tool->hook(__VA_ARGS__);                                                           \
        }                                                                                          \
    } while (0)

#define some_tool_has(hook)                                                                        \
    ({                                                                                             \
        const struct tool *tool = tools;                                                           \
        while (tool && !tool->hook)                                                                \
            tool = tool->next;                                                                     \
        tool != NULL;                                                                              \
    })

void tool_add(struct tool *tool);

/* The events that are counted, each with self and inclusive cost. The first is `Ir`. */
extern struct metric_record event_names[EVENT_LIMIT];
extern unsigned event_count;

/* Returns the new event's index. */
unsigned event_add(const char *name, const char *unit);

/* A late event is counted some time after it happens, so calls and returns leave it alone, and its
 * tool adds it to the tallies. The others are running events. */
unsigned event_add_late(const char *name, const char *unit);

extern uint32_t late_events; /* One bit for each. */

static inline bool is_running_event(unsigned event)
{
    return !(late_events >> event & 1);
}
