/* A copy of the samples that a process has not yet written. It writes only when it takes a sample,
 * so a kill would lose them, however long it had slept since. */
#pragma once

#include "recording/sampler_protocol.h"
#include "recording/writer.h"

/* A zeroed struct is empty. */
struct unsaved {
    struct save_point base; /* What they follow. */
    uint64_t costs_copied;
    uint32_t stacks_copied;
    struct record_buffer batches;
    struct record_buffer names; /* Records of the Python functions in them. */
    bool has_grown;             /* Since this was last cleared. */
};

/* Adds what is new, and forgets what the process has saved. */
void unsaved_copy(struct unsaved *unsaved, int pid, const struct process_status *status,
                  uint64_t elapsed);

/* Whether there are any that the process's file at `path` still lacks. */
bool unsaved_is_needed(const struct unsaved *unsaved, const char *path);

void unsaved_put(const struct unsaved *unsaved, struct record_buffer *out);

void unsaved_deinit(struct unsaved *unsaved);
