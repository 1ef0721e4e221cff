/* Follows requests to the calls that complete them, which end their operations. A receive's bytes
 * are known only then, and go to the call that posted it; a persistent request's go to each
 * MPI_Start. */
#pragma once

#include "sampler/mpi/operations.h"
#include "sampler/mpi/presence.h"

/* Counts what a successful call has moved, now or when its request tells. */
void requests_account(const struct mpi_call *call, const struct timing *timing);

void requests_start(const struct mpi_call *call, const struct timing *timing);

/* For MPI_Pready and its kin. */
void requests_ready(const struct mpi_call *call, const struct timing *timing);

/* Before MPI_Cancel and MPI_Request_free. */
void requests_cancel(word request);
void requests_forget(word request);

enum {
    LARGEST_STATUS = 32
};

/* What has to be noted before a wait or test, which resets the handles that it completes.
 * Its memory is kept for the next, and is not from the program's heap. Zeroed, it is empty. */
struct completion {
    struct awaited *awaited; /* Followed by room for their statuses. */
    uint32_t capacity;
    bool is_followed; /* Whether any of the requests is. */
};

/* Gives the call room for statuses if the program passed MPI_STATUSES_IGNORE, and notes the
 * requests' partners. */
void completion_prepare(struct completion *completion, const struct mpi_call *call,
                        struct presence *presence);
/* For a call that has taken effect, though `result` may be an error. */
void completion_finish(const struct completion *completion, const struct mpi_call *call,
                       const struct timing *timing, int result);
/* A call takes the thread's memory for itself, since a coroutine may make another meanwhile. */
void completion_move(struct completion *to, struct completion *from);
void completion_deinit(struct completion *completion);
