/* A rank's totals, by call site and by peer. Callers take turns, but mpi_totals_flush may read at
 * any moment: totals only grow and never move, and a call that has not returned is counted so far.
 */
#pragma once

#include "sampler/extension.h"
#include "sampler/mpi/transfer.h"

struct site_totals {
    uint64_t calls;
    uint64_t ticks;
    uint64_t sent;
    uint64_t received;
};

/* One MPI function, called in one calling context by one thread. */
struct site {
    _Alignas(64) struct site_totals totals; /* A call touches only the first cache line. */
    uint64_t entered;                       /* When the call that is under way began, or 0. */
    const struct mpi_function *function;
    uint32_t thread;
    uint32_t id;
    uint32_t stack;
    struct site *next;
    struct site_totals written; /* Only the flush uses these two. */
    bool is_described;
};

/* Past a limit on sites, a new one keeps only the call of its `stack`. NULL when memory runs out.
 */
struct site *mpi_totals_site(const struct mpi_function *function, uint32_t stack,
                             void *return_address, uint32_t thread);

/* Their ids are below this. At signal time. */
uint32_t mpi_totals_site_count(void);

void mpi_totals_add_transfer(struct site *site, const struct transfer *transfer);

/* For a call that was made inside an OpenMP region. Needs no turn. */
void mpi_totals_add_ticks_in_region(uint32_t thread, uint64_t ticks);

/* Before MPI_Init, after it, and before MPI_Finalize. A span that has ended may go on. */
void mpi_totals_open(void);
void mpi_totals_begin_span(uint32_t rank, uint32_t world_size, uint32_t thread,
                           const char *library);
void mpi_totals_end_span(void);

/* A forked child is no part of MPI. */
void mpi_totals_forget(void);
bool mpi_totals_is_open(void);

/* At signal time. */
void mpi_totals_flush(const struct flush *flush);
