/* Gives each message and collective a ticket that is the same on all ranks that take part.
 * All of this is for calls that have taken effect, in the caller's turn. */
#pragma once

#include "sampler/mpi/operation_log.h"

enum shape {
    SHAPE_NONE,
    SHAPE_MESSAGES, /* A send, a receive, or both. */
    SHAPE_COLLECTIVE,
    SHAPE_NEIGHBORS,
};

/* What a call or a request does with other ranks. */
struct posted {
    enum shape shape;
    bool sends, receives;
    bool is_wild; /* The receive gets its ticket from its status, when it ends. */
    word communicator;
    uint64_t posted_at; /* Only of such a receive. */
    int destination, send_tag;
    int source, receive_tag;
    struct ticket sent;      /* Also that of a collective. */
    struct ticket received;  /* A number of 0 is no ticket. */
    int persistent_number;   /* Of a persistent collective or a partitioned message, from 1. */
    int partitions, unready; /* Of a partitioned send. */
};

/* For a call that both starts and ends its operations, or probes. */
void operations_pass(const struct mpi_call *call, const struct timing *timing);

/* For a request. A persistent one may be started again. */
void operations_describe(const struct mpi_call *call, struct posted *posted);
void operations_start(struct posted *posted, const struct timing *timing);

/* A partitioned send starts only when its last partition is ready. */
void operations_ready(struct posted *posted, int partitions, const struct timing *timing);

/* For a receive that was cancelled, and so leaves its ticket to the next. */
void operations_withdraw(const struct posted *posted);

/* How many operations end with the request. */
uint32_t operations_count(const struct posted *posted);

/* `siblings` is the count of all that the call ends. `status` may be NULL if it tells nothing. */
void operations_end(struct posted *posted, const struct timing *timing, const void *status,
                    uint32_t siblings);
