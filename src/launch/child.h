/* The program, as a child of `sonde record` that behaves as if it were the command itself: it has
 * the same streams, signal settings and process group, gets each signal once, and decides how the
 * command ends. */
#pragma once

#include <signal.h>

#include "launch/launch_plan.h"
#include "launch/signal_probe.h"

struct child {
    pid_t pid;
    int signals; /* Becomes readable when child_has_ended should be called. */
    struct signal_probe probe;
    int exit_status;
    int fatal_signal; /* 0 if it exited. */
};

/* The child waits for it. */
typedef void before_exec(void *context, int pid);

/* Returns 0, or the errno of the failed exec. `prepare` may be NULL. */
int child_start(struct child *child, const struct launch_plan *plan, before_exec *prepare,
                void *context);

/* Passes signals on. A child that has ended stays a zombie until child_release. */
bool child_has_ended(struct child *child);

void child_release(struct child *child);

/* Dies by the child's signal, or else returns its status. */
int child_share_fate(const struct child *child);
