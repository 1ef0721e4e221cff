/* One sampled image, as the watcher follows it: probes its threads, keeps its binaries open, and
 * writes down what only an outsider can know. Times are CLOCK_MONOTONIC. */
#pragma once

#include <glib.h>

#include "recording/sampler_protocol.h"

struct watched;

struct watched *watched_create(int pid, const char *folder, const struct watcher_message *message);
void watched_destroy(struct watched *watched);

/* Returns false once the process has died; it then needs only watched_write. */
bool watched_probe(struct watched *watched, uint64_t now);

/* Whether its threads have lately only computed, or slept on. */
bool watched_is_calm(const struct watched *watched);

/* Writes the blocked time so far, if there is anything new. */
void watched_write(struct watched *watched);

/* Instead of watched_write, for a process that is a zombie. `fatal_signal` is 0 after an exit. */
void watched_end(struct watched *watched, int fatal_signal, uint64_t now);

/* For when the process could not write: what follows would lack its threads and totals. */
void watched_stop_writing(struct watched *watched);
