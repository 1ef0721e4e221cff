/* A rank's totals, by call site and by peer. Callers take turns, but mpi_totals_flush may read at
 * any moment. A call that has not returned is counted so far. */
#pragma once

#include "sampler/mpi/transfer.h"
#include "sampler/periods/tally.h"

enum site_value {
    SITE_TICKS,
    SITE_CALLS,
    SITE_SENT,
    SITE_RECEIVED,
};

/* One MPI function, called in one calling context by one thread. Most calls need only the first
 * cache line. */
struct site {
    _Alignas(64) const struct mpi_function *function;
    uint32_t id;
    uint32_t thread;
    struct solo_tally totals; /* Its timer runs during a call. */
    uint32_t stack;
    bool is_in_region;
    struct site *next;
    bool is_described;
    struct {
        uint64_t entered, inside, gap;
    } polls; /* Those in vain since the last that succeeded, if `entered` is not 0. */
};

_Static_assert(__builtin_offsetof(struct site, totals.tally.is_changed) < 64, "in the first line");

/* Past a limit on sites, a new one keeps only the call of its `stack`. NULL when memory runs out.
 */
struct site *mpi_totals_site(const struct mpi_function *function, uint32_t stack,
                             void *return_address, const struct thread_status *thread);

/* Their ids are below this. At signal time. */
uint32_t mpi_totals_site_count(void);

void mpi_totals_add_transfer(struct site *site, const struct transfer *transfer);

/* Before MPI_Init, after it, and before MPI_Finalize. A span that has ended may go on. */
void mpi_totals_open(void);
void mpi_totals_begin_span(uint32_t rank, uint32_t world_size, uint32_t thread,
                           const char *library);
void mpi_totals_end_span(void);

/* A forked child is no part of MPI. */
void mpi_totals_forget(void);
bool mpi_totals_is_open(void);

/* At signal time. The first gives the nanoseconds of a tick. */
double mpi_totals_tick(void);
void mpi_totals_flush(const struct flush *flush);
