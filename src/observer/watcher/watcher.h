/* The part of `sonde record` that looks after the sampled processes while it waits for the program.
 * A blocked thread gets no samples, and waking it would disturb it, so it is watched from here.
 * Each process announces itself on a socket. The processes do not depend on the watcher.
 * It also drives the sampling of those that have no sampler in them. */
#pragma once

#include "observer/outside/outside.h"
#include "support/cleanup.h"

struct watcher;

enum {
    NO_CHILD = 0
};

struct watcher *watcher_create(const struct outside_settings *settings);
void watcher_destroy(struct watcher *watcher);
DEFINE_CLEANUP(watcher, watcher_destroy)

/* Of its socket. NULL if the system gave none. */
const char *watcher_name(const struct watcher *watcher);

struct outside *watcher_outside(const struct watcher *watcher);

/* Works until `descriptor` is readable. `pid` is the command's own child. With NO_CHILD, it also
 * returns once nothing is left to sample. */
void watcher_work(struct watcher *watcher, int pid, int descriptor);

/* Writes what is left, once the child has ended and while it is still a zombie. Returns the errno
 * with which some process failed to write its file, or 0. */
int watcher_finish(struct watcher *watcher, int pid, int fatal_signal);
