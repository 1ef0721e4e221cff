/* Follows requests to the calls that complete them, which end their operations. A receive's bytes
 * are known only then, and go to the call that posted it; a persistent request's go to each
 * MPI_Start. */
#pragma once

#include "sampler/mpi/operations.h"
#include "sampler/mpi/presence.h"

/* Counts what a successful call has moved, now or when its request tells. */
void requests_account(const struct mpi_call *call, const struct timing *timing);

void requests_start(const struct mpi_call *call, const struct timing *timing);

/* Before MPI_Cancel and MPI_Request_free. */
void requests_cancel(word request);
void requests_forget(word request);

enum {
    FEW_REQUESTS = 8,
    LARGEST_STATUS = 32,
};

struct awaited {
    word request;
    struct site *site; /* NULL for a request that is no receive. */
    uint32_t serial;
    uint32_t operation_count;
};

/* What has to be noted before a wait or test, which resets the handles that it completes. */
struct completion {
    struct awaited *awaited; /* NULL if none of the requests is being followed. */
    struct awaited few_awaited[FEW_REQUESTS];
    word few_statuses[FEW_REQUESTS * LARGEST_STATUS / sizeof(word)];
};

/* Gives the call room for statuses if the program passed MPI_STATUSES_IGNORE, and notes the
 * requests' partners. */
void completion_init(struct completion *completion, const struct mpi_call *call,
                     struct presence *presence);
void completion_finish(struct completion *completion, const struct mpi_call *call,
                       const struct timing *timing, int result);
