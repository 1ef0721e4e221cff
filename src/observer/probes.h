/* Finds out from outside where one image's threads are blocked, without stopping or waking them:
 * the kernel shows a sleeping thread's stack pointer and instruction, and the rest is in memory. */
#pragma once

#include <glib.h>

#include "recording/sampler_protocol.h"
#include "recording/writer.h"

struct probes;

/* The image's module ids start after `module_id_base`. */
struct probes *probes_create(int pid, const struct object_roots *roots, uint32_t module_id_base);
void probes_destroy(struct probes *probes);

/* The process has called dlmopen. */
void probes_expect_namespaces(struct probes *probes);

/* Times count from the image's start. */
struct probe_round {
    const struct process_status *status;
    uint64_t previous;
    uint64_t elapsed;
};

/* Looks at each thread once, and charges the time since the previous round to the blocked ones.
 * Returns false if the kernel does not let us look. */
bool probes_take(struct probes *probes, const struct probe_round *round);

/* Whether, for several rounds, some thread has been running and none has newly blocked. */
bool probes_are_calm(const struct probes *probes);

/* All the blocked time found so far. */
uint64_t probes_total(const struct probes *probes);

/* Adds records of everything so far. They replace those of an earlier call. */
void probes_put(struct probes *probes, uint64_t image_start, uint64_t elapsed,
                struct record_buffer *out);
