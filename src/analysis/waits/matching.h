/* Finds for each operation that a call ended whom the call waited for, and how long.
 *
 * A call waits until the last partner starts the operation: the late sender, the late receiver of a
 * message that is not buffered, or the last to enter a collective. As most libraries move long
 * messages only within their calls, it also waits while that partner computes between starting and
 * ending it. */
#pragma once

#include "analysis/waits/events.h"

struct match {
    const struct event *late; /* NULL if it waited for nobody. */
    double wait;
    double slack;     /* How far the two ranks' clocks may differ. */
    double too_early; /* By how much a receive ended before its send began, and so took another. */
    bool lacks_a_partner; /* One that should have kept it has no record of it. */
};

/* By index into events->all. `clock_errors` is from clocks_align. */
struct match *match_events(const struct events *events, const double *clock_errors);
