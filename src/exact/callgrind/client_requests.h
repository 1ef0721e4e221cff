/* What the macros of callgrind.h, cachegrind.h and valgrind.h ask for. */
#pragma once

#include "exact/runtime/thread.h"

struct client_request {
    uint64_t code;
    uint64_t argument;
};

/* Leaves `answer` alone for a request that is meant for another tool. */
void serve_client_request(struct thread *thread, struct client_request request, uint64_t *answer);
