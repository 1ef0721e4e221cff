/* A compiler turns a function's last call into a jump, which takes that function off the stack. The
 * site of such an MPI call would then be the line that called the function. The machine code tells
 * which function that was, and where it jumps to MPI, so that views can put its frame back. */
#pragma once

#include "profile/profile.h"

enum {
    TAIL_CALL_DEPTH = 4
};

/* The frames that are missing between a call instruction and an MPI function, outermost first. */
struct tail_call {
    uint32_t site;
    const char *call;
    uint32_t locations[TAIL_CALL_DEPTH];
    uint32_t count; /* Mostly 0. */
    bool is_unsure; /* No single jump is known, so the one location has no line. */
    bool is_through_pointer;
};

/* For loaders: the call instruction at the location `site` led to the MPI function `call`. */
void note_mpi_site(struct profile *profile, uint32_t site, const char *call);

/* NULL if no MPI call of the profile was a jump. */
const struct tail_calls *profile_tail_calls(const struct profile *profile);

/* Those before the location `callee`, if it is an MPI function to which `site` led; or NULL. */
const struct tail_call *tail_call_between(const struct profile *profile,
                                          const struct tail_calls *calls, uint32_t site,
                                          uint32_t callee);

/* If so, nothing tells whether a frame is missing there. */
bool is_mpi_site_through_pointer(const struct profile *profile, uint32_t site, const char *call);
