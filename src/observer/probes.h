/* Finds out from outside where one image's threads are blocked, without stopping or waking them:
 * the kernel shows a sleeping thread's stack pointer and instruction, and the rest is in memory. */
#pragma once

#include "observer/row_sums.h"
#include "unwind/unwind.h"

#define PROBES_DENIED_NOTE                                                                         \
    "This system lets no process look at another (ptrace is denied, as by "                        \
    "kernel.yama.ptrace_scope), so blocked time has no callers."

struct probes;

struct probes *probes_create(int pid);
void probes_destroy(struct probes *probes);

/* Each thread is looked at once in a round. Times count from the run's start. */
struct probe_round {
    uint64_t previous, now;
    uint32_t phase;
    unsigned slice_shift;
};

void probes_begin_round(struct probes *probes, struct probe_round round);

/* Walks a blocked thread's stack, and sets the place's thread, stack, activity and region. */
typedef void find_blocked_place(void *context, const struct unwind_registers *registers,
                                struct row_place *place);

enum probe_result {
    PROBE_AWAKE,
    PROBE_BLOCKED, /* It is charged the time since the previous round. */
    PROBE_DENIED,
};

enum probe_result probes_look(struct probes *probes, int tid, find_blocked_place *find_place,
                              void *context);

/* Whether, for several rounds, some thread has been running and none has newly blocked. */
bool probes_are_calm(const struct probes *probes);

/* All the blocked time found so far. */
uint64_t probes_total(const struct probes *probes);

size_t probes_row_count(const struct probes *probes);

/* Ends the open RECORD_BLOCKED, after its stack list, with everything so far. */
void probes_put(const struct probes *probes, struct record_buffer *out);
