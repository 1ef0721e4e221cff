/* An MPI function, as far as measuring it needs to know, and one call of it.
 * Without mpi.h, every argument is a word: an int or MPICH's handle fills only its lower half. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "recording/mpi_records.h"

typedef uintptr_t word;

enum {
    ARGUMENT_LIMIT = 13,
    MPI_SUCCEEDED = 0,
};

/* What an argument means, and its letter in the table. */
// clang-format off
#define FOR_EACH_ROLE(X)                                                                           \
    X(SEND_BUFFER, 'b')                                                                            \
    X(RECEIVE_BUFFER, 'B')                                                                         \
    X(COUNT, 'n') /* Of what is sent, or of requests; 1 if absent. */                              \
    X(RECEIVE_COUNT, 'N')                                                                          \
    X(PARTITIONS, 'P') /* With this, the count is of one partition, and an MPI_Count. */           \
    X(COUNTS, 'v')                                                                                 \
    X(RECEIVE_COUNTS, 'V')                                                                         \
    X(TYPE, 't')                                                                                   \
    X(RECEIVE_TYPE, 'T')                                                                           \
    X(TYPES, 'w')                                                                                  \
    X(RECEIVE_TYPES, 'W')                                                                          \
    X(DESTINATION, 'd')                                                                            \
    X(SOURCE, 's')                                                                                 \
    X(SEND_TAG, 'g')                                                                               \
    X(RECEIVE_TAG, 'G')                                                                            \
    X(ROOT, 'r')                                                                                   \
    X(COMMUNICATOR, 'c')                                                                           \
    X(NEW_COMMUNICATOR, 'C')                                                                       \
    X(WINDOW, 'o')                                                                                 \
    X(OPERATION, 'x')                                                                              \
    X(NEW_REQUEST, 'q')                                                                            \
    X(PERSISTENT_REQUEST, 'p')                                                                     \
    X(REQUESTS, 'R')                                                                               \
    X(STATUSES, 'u')                                                                               \
    X(DONE_FLAG, 'f')                                                                              \
    X(DONE_COUNT, 'k')                                                                             \
    X(DONE_INDICES, 'i')                                                                           \
    X(FREED_HANDLE, 'h')                                                                           \
    X(SESSION, 'S')
// clang-format on

enum role {
#define AS_ROLE(name, letter) ROLE_##name,
    FOR_EACH_ROLE(AS_ROLE)
#undef AS_ROLE
    ROLE_LIMIT
};

/* What a call does. From RULE_START on, it can move bytes. */
enum rule {
    RULE_NONE,
    RULE_INITIALIZE,
    RULE_FINALIZE,
    RULE_ABORT,
    RULE_FREE_GROUP,
    RULE_FREE_REQUEST,
    RULE_BARRIER,
    RULE_PROBE,
    RULE_MATCHING_PROBE,
    RULE_START,
    RULE_COMPLETE,
    RULE_SEND,
    RULE_RECEIVE,
    RULE_EXCHANGE,
    RULE_POSTED_EXCHANGE,
    RULE_RECEIVE_WHOLE,
    RULE_GET,
    RULE_SWAP,
    RULE_BROADCAST,
    RULE_REDUCE,
    RULE_ALL_REDUCE,
    RULE_SCAN,
    RULE_REDUCE_SCATTER,
    RULE_GATHER,
    RULE_SCATTER,
    RULE_ALL_GATHER,
    RULE_ALL_TO_ALL,
    RULE_NEIGHBOR_GATHER,
    RULE_NEIGHBOR_TO_ALL,
};

struct mpi_function {
    const char *name; /* With the P of the profiling interface. */
    const char *roles;
    enum mpi_kind kind;
    enum rule rule;
    bool has_large_counts;
};

/* One exported symbol. A zeroed struct has not been looked up yet. The program empties the caches
 * between calls, so all that a call needs to know of its function is in this one line. */
struct entry_point {
    _Alignas(64) void *target;
    enum rule rule;
    bool has_large_counts;
    uint8_t positions[ROLE_LIMIT]; /* By role, from 1; 0 if the function has no such argument. */
};

_Static_assert(sizeof(struct entry_point) == 64, "one cache line");

struct mpi_call {
    const struct mpi_function *function;
    struct entry_point *entry;
    word *arguments;
};

static inline bool call_has(const struct mpi_call *call, enum role role)
{
    return call->entry->positions[role] != 0;
}

static inline word *call_argument(const struct mpi_call *call, enum role role)
{
    return &call->arguments[call->entry->positions[role] - 1];
}

static inline int call_int(const struct mpi_call *call, enum role role)
{
    return (int)*call_argument(call, role);
}

static inline void *call_pointer(const struct mpi_call *call, enum role role)
{
    return (void *)*call_argument(call, role);
}

static inline int64_t call_count(const struct mpi_call *call, enum role role)
{
    if (!call_has(call, role))
        return 1;
    return call->entry->has_large_counts ? (int64_t)*call_argument(call, role)
                                         : call_int(call, role);
}

/* Whether it is a test or a probe that has succeeded, but found nothing done. */
static inline bool call_found_nothing(const struct mpi_call *call)
{
    enum role answer = call_has(call, ROLE_DONE_FLAG) ? ROLE_DONE_FLAG : ROLE_DONE_COUNT;
    return call_has(call, answer) && *(const int *)call_pointer(call, answer) == 0;
}

static inline bool call_is_poll(const struct mpi_call *call)
{
    return call_has(call, ROLE_DONE_FLAG) || call_has(call, ROLE_DONE_COUNT);
}
