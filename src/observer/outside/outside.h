/* Samples processes from outside, through perf events: those that were running already, and static
 * programs, into which the sampler cannot get. Nothing stops, signals or changes them, and the
 * events end with this process. */
#pragma once

#include "observer/outside/run.h"

struct outside;

/* The settings' texts must outlive it. */
struct outside *outside_create(const struct outside_settings *settings);
void outside_destroy(struct outside *outside);

/* Each follows a process with all its threads and descendants, and returns false if it cannot. */
bool outside_attach(struct outside *outside, int pid);
bool outside_follow_child(struct outside *outside, int pid);         /* It has just begun. */
bool outside_follow_exec(struct outside *outside, int pid, int tid); /* `tid` is about to exec. */

/* Call outside_drain when the descriptor is readable, or that many nanoseconds have passed. */
struct outside_wait {
    int descriptor; /* May be negative. */
    uint64_t time;
};

struct outside_wait outside_wait(const struct outside *outside);
void outside_drain(struct outside *outside);

/* One round of looking for blocked threads, and of writing. */
void outside_probe(struct outside *outside);

/* The sampler has got into this process. */
void outside_note_sampler(struct outside *outside, int pid);
/* Enters the time of children that nobody has seen. After a round, and the notes of samplers. */
void outside_charge_unseen(struct outside *outside);

/* Whether it follows no process, or all have lately only computed or slept on. */
bool outside_is_calm(const struct outside *outside);
bool outside_is_empty(const struct outside *outside);

/* Ends all recordings. Returns the errno of a failure to write, or 0. */
int outside_finish(struct outside *outside);
