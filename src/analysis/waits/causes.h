/* Charges waiting to the rank and the own code that was late: to what the late rank ran for longer
 * than the waiting one did, at the end of each chain of waits. */
#pragma once

#include "analysis/view/view.h"
#include "analysis/waits/waits.h"

struct wait_cause {
    uint32_t rank;
    uint32_t location; /* The function, and a line in it. */
    uint32_t callee;  /* The function that the line calls, if the delay lies in that; else NO_ID. */
    const char *call; /* The MPI function in which others waited for it first. */
    bool is_transfer; /* The callee is an MPI function, which was moving data. */
    double caused;    /* Nanoseconds that others waited, summed over them. */
    double error;
};

/* Of the waits at the wanted sites, for the caller to free. The largest come first. */
struct wait_cause *find_wait_causes(const struct waits *waits, const struct view *view,
                                    const bool *is_site_wanted, uint32_t *count);
