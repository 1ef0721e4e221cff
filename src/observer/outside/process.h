/* One process that is sampled from outside: follows its threads, its mappings and its execs, and
 * tells the run of its children. Times count from the run's start. */
#pragma once

#include "observer/outside/image.h"

struct outside_process;

/* With a `waiting_tid`, it begins only when that thread calls exec. `parent` may be NULL.
 * Returns NULL after setting `cause` to an errno. */
struct outside_process *outside_process_create(struct outside_run *run, struct birth birth,
                                               const struct outside_process *parent,
                                               int waiting_tid, int *cause);
void outside_process_destroy(struct outside_process *process);

/* NULL while it waits for its exec, and once it is over. */
struct outside_image *outside_process_image(const struct outside_process *process);

/* It has ended, or the sampler has got into it. */
bool outside_process_is_over(const struct outside_process *process);

/* Takes the records from its rings. */
void outside_process_drain(struct outside_process *process);

/* Looks for blocked threads, and writes the file if that is due. */
void outside_process_probe(struct outside_process *process);

/* Ends its recording, though it may run on. */
void outside_process_stop(struct outside_process *process);
