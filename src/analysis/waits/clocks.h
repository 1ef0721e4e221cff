/* Puts all hosts on one clock, from the run's own operations.
 *
 * Ranks leave a synchronising collective together, and a rank that has waited for a message leaves
 * together with its partner. The commonest difference between such exits, in each of some parts of
 * the run, gives the offset between two hosts as it drifts. No message may arrive before it is
 * sent. */
#pragma once

#include "analysis/waits/events.h"

/* Moves the events, and sorts them again. Returns by host how far its clock may be from the first
 * one's, in nanoseconds. A host that nothing ties to the others keeps its system clock, and gets
 * NAN. */
double *clocks_align(struct events *events);
