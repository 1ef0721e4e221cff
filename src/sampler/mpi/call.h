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
#define FOR_EACH_ROLE(X, _)                                                                        \
    X(SEND_BUFFER, 'b', _)                                                                         \
    X(RECEIVE_BUFFER, 'B', _)                                                                      \
    X(COUNT, 'n', _) /* Of what is sent, or of requests; 1 if absent. */                           \
    X(RECEIVE_COUNT, 'N', _)                                                                       \
    X(PARTITIONS, 'P', _) /* With this, the count is of one partition, and an MPI_Count. */        \
    X(FIRST_PARTITION, 'l', _) /* With this, the count is the number of the last. */ \
    X(COUNTS, 'v', _)                                                                              \
    X(RECEIVE_COUNTS, 'V', _)                                                                      \
    X(TYPE, 't', _)                                                                                \
    X(RECEIVE_TYPE, 'T', _)                                                                        \
    X(TYPES, 'w', _)                                                                               \
    X(RECEIVE_TYPES, 'W', _)                                                                       \
    X(DESTINATION, 'd', _)                                                                         \
    X(SOURCE, 's', _)                                                                              \
    X(SEND_TAG, 'g', _)                                                                            \
    X(RECEIVE_TAG, 'G', _)                                                                         \
    X(ROOT, 'r', _)                                                                                \
    X(COMMUNICATOR, 'c', _) /* Or the file or window of a collective. */                                                                      \
    X(NEW_COMMUNICATOR, 'C', _)                                                                    \
    X(WINDOW, 'o', _)                                                                              \
    X(OPERATION, 'x', _)                                                                           \
    X(NEW_REQUEST, 'q', _)                                                                         \
    X(PERSISTENT_REQUEST, 'p', _)                                                                  \
    X(READY_REQUEST, 'y', _) /* Not a pointer to it. */ \
    X(REQUESTS, 'R', _)                                                                            \
    X(STATUSES, 'u', _)                                                                            \
    X(DONE_FLAG, 'f', _)                                                                           \
    X(DONE_COUNT, 'k', _)                                                                          \
    X(DONE_INDICES, 'i', _)                                                                        \
    X(FREED_HANDLE, 'h', _)                                                                        \
    X(SESSION, 'S', _)
// clang-format on

enum role {
#define AS_ROLE(name, letter, _) ROLE_##name,
    FOR_EACH_ROLE(AS_ROLE, )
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
    RULE_CANCEL,
    RULE_BARRIER,
    RULE_PROBE,
    RULE_MATCHING_PROBE,
    RULE_READY,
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

/* The program empties the caches between calls, so this is one line. */
struct mpi_function {
    _Alignas(64) const char *name; /* With the P of the profiling interface. */
    enum mpi_kind kind;
    enum rule rule;
    bool has_large_counts;
    uint8_t positions[ROLE_LIMIT]; /* By role, from 1; 0 if the function has no such argument. */
};

_Static_assert(sizeof(struct mpi_function) == 64, "one cache line");

/* Pass it by value to what is not inlined, or the compiler forgets which function it is. */
struct mpi_call {
    const struct mpi_function *function;
    word *arguments;
};

/* The linker would merge the copies of these, and then not inline them. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE bool call_has(const struct mpi_call *call, enum role role)
{
    return call->function->positions[role] != 0;
}

ALWAYS_INLINE word *call_argument(const struct mpi_call *call, enum role role)
{
    return &call->arguments[call->function->positions[role] - 1];
}

ALWAYS_INLINE int call_int(const struct mpi_call *call, enum role role)
{
    return (int)*call_argument(call, role);
}

ALWAYS_INLINE void *call_pointer(const struct mpi_call *call, enum role role)
{
    return (void *)*call_argument(call, role);
}

ALWAYS_INLINE int64_t call_count(const struct mpi_call *call, enum role role)
{
    if (!call_has(call, role))
        return 1;
    return call->function->has_large_counts ? (int64_t)*call_argument(call, role)
                                            : call_int(call, role);
}

/* Whether it is a test or a probe that has succeeded, but found nothing done. */
ALWAYS_INLINE bool call_found_nothing(const struct mpi_call *call)
{
    enum role answer = call_has(call, ROLE_DONE_FLAG) ? ROLE_DONE_FLAG : ROLE_DONE_COUNT;
    return call_has(call, answer) && *(const int *)call_pointer(call, answer) == 0;
}

/* Whether it makes or uses a file or window. */
ALWAYS_INLINE bool call_is_of_object(const struct mpi_call *call)
{
    return call->function->kind == MPI_KIND_FILE || call->function->kind == MPI_KIND_ONE_SIDED;
}

ALWAYS_INLINE bool call_is_poll(const struct mpi_call *call)
{
    return call_has(call, ROLE_DONE_FLAG) || call_has(call, ROLE_DONE_COUNT);
}
