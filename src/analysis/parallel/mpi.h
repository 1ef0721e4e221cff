/* What the ranks of a job did in MPI: by call site, by rank, and between ranks.
 *
 * Times are nanoseconds of wall time. A rank's span runs from the end of MPI_Init to the start of
 * MPI_Finalize, and its useful time is what the thread that called MPI_Init spent outside MPI.
 * Under a focus that part is taken from samples, and there are no links.
 * A counted profile has call sites and their calls, but no time, bytes or links. */
#pragma once

#include "analysis/parallel/callers.h"
#include "analysis/waits/estimate.h"
#include "recording/mpi_records.h"

/* How the time of calls with known partners divides into waiting for them, and transfer. */
struct mpi_wait {
    bool is_known;
    uint64_t divided;
    struct estimate waiting;
};

static inline double mpi_transfer(const struct mpi_wait *wait)
{
    return MAX((double)wait->divided - wait->waiting.amount, 0);
}

static inline double mpi_wait_error(const struct mpi_wait *wait)
{
    return MIN(estimate_error(&wait->waiting), (double)wait->divided);
}

/* Summed over the ranks in view. */
struct mpi_site {
    const char *call; /* "MPI_Send", whatever the language. */
    enum mpi_kind kind;
    uint32_t location; /* Of the call; in a view of own code, of the nearest own line. */
    uint32_t frame;    /* One at that location, in the whole view. */
    uint32_t via;      /* The library's function that such a line called, or NO_ID. */
    uint64_t calls;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t time;
    uint64_t inclusive;  /* In a counted profile only: the view's metric, inside the call. */
    uint64_t least_time; /* In any one rank; 0 if some rank never came here. */
    uint64_t most_time;
    uint32_t most_time_rank; /* NO_ID if a summary has lost these three. */
    struct mpi_wait wait;
    struct callers callers; /* Their cost is `time`, or `inclusive` if counted. */
};

struct mpi_rank {
    uint32_t rank;
    const char *host;
    uint64_t useful; /* In a counted profile these two are in the view's metric. */
    uint64_t in_mpi;
    struct mpi_wait wait; /* Within `in_mpi`. */
    uint64_t calls;
    uint64_t bytes_sent;
    uint64_t bytes_received;
};

/* Point-to-point and one-sided traffic, in ranks of MPI_COMM_WORLD. */
struct mpi_link {
    uint32_t sender;
    uint32_t receiver;
    uint64_t messages;
    uint64_t bytes;
};

/* The factors are from 0 to 1, and NAN where unknown. */
struct mpi_analysis {
    bool is_timed; /* False for a counted profile. */
    bool is_in_own_terms;
    bool skips_waits;
    bool is_by_context;  /* Each site is one calling context. */
    const char *library; /* As it names itself; NULL if unknown. */
    uint64_t elapsed;    /* The longest span. */
    uint64_t time;       /* Of all sites. */

    double load_balance;             /* Mean useful time over the largest. */
    double communication_efficiency; /* The largest useful time over `elapsed`. */
    double parallel_efficiency;      /* Their product. */
    double openmp_efficiency;        /* Of the threads within ranks; NAN without OpenMP. */
    double hybrid_efficiency;        /* The product of the last two. */
    double serialisation_efficiency; /* These two multiply to the communication efficiency. */
    double transfer_efficiency;
    double factor_error;   /* Of those two, as a share of each. */
    uint32_t busiest_rank; /* The one with the most useful time. */

    struct mpi_wait wait;      /* Of all sites. */
    const struct waits *waits; /* NULL if no operation was recorded; see mpi_waits.h. */
    bool *is_cost_in_view;     /* By index into the costs of load_mpi.h. */

    struct mpi_site *sites; /* Costliest first. */
    struct mpi_rank *ranks; /* In rising order; missing ranks are left out. */
    struct mpi_link *links; /* By sender, then receiver. */
    uint32_t site_count, rank_count, link_count;
};

/* Of the ranks, threads and focus of `view`. NULL if it holds no MPI call. */
struct mpi_analysis *mpi_analyse(const struct view *view);
struct mpi_analysis *mpi_analyse_by_context(const struct view *view);
/* Quicker. */
struct mpi_analysis *mpi_analyse_without_waits(const struct view *view, bool is_by_context);
/* As for a view of own code; NULL if that would change nothing. */
struct mpi_analysis *mpi_in_own_terms(const struct mpi_analysis *analysis, const struct view *view);
void mpi_analysis_destroy(struct mpi_analysis *analysis);
DEFINE_CLEANUP(mpi_analysis, mpi_analysis_destroy)

static inline struct caller mpi_site_amounts(const struct mpi_site *site)
{
    return (struct caller){.calls = site->calls, .cost = site->time + site->inclusive};
}

/* The user's line for a site: its own, or else that of its costliest caller if it has one. */
uint32_t mpi_site_own_location(const struct profile *profile, const struct mpi_site *site);

/* "point-to-point", "collective" and so on. */
const char *mpi_kind_name(enum mpi_kind kind);
