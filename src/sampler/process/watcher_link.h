/* Messages to the watcher in `sonde record`. There is none on the other hosts of a job, nor after
 * `sonde record` has ended, and the process does without. Safe at signal time. */
#pragma once

#include "recording/sampler_protocol.h"

/* False if nobody is listening. */
bool watcher_announce(void);

/* Asks for a static program to be sampled from outside, and waits to hear whether it will be. */
bool watcher_follow(enum message_kind kind, int task);

/* Has the user told, once, that the profile cannot be written. */
void watcher_report_failure(int error);
