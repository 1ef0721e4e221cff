/* Where the threads of an OpenMP program did not work: serial time, and each region's waits.
 *
 * Times are nanoseconds of wall time; with several ranks they are means over the ranks, while
 * counts are sums. A wait is the mean over the team, summed over instances, so it is what the
 * region would gain without it. The view selects processes, and its metric plays no part. A focus
 * keeps the regions that begin within it, and the rest of its time is taken from samples. */
#pragma once

#include "analysis/parallel/callers.h"
#include "recording/openmp_records.h"

/* A barrier, lock or other wait in a region. OPENMP_FORK is the barrier at the region's end. */
struct openmp_wait {
    enum openmp_site_kind kind;
    uint32_t call; /* A location, or NO_ID. */
    uint32_t file;
    uint32_t line; /* 0 if unknown. */
    uint64_t count;
    uint64_t wait;
    uint64_t overhead;
};

struct openmp_region {
    const char *function; /* The one that holds the directive. */
    uint32_t body;        /* The outlined function's id, or else the holder's. */
    uint32_t file;
    uint32_t line; /* 0 if unknown. */
    /* In a view of own code, a library's region has the function, file and line of the own call
     * that led there. This is what was called; else NO_ID. */
    uint32_t via;
    struct callers callers; /* Their cost is elapsed time. */
    bool is_nested;
    uint32_t threads; /* Of the largest team. */
    uint64_t instances;
    uint64_t elapsed;
    uint64_t instance_time; /* The mean. */
    uint64_t imbalance;     /* At barriers, and waiting for tasks. */
    uint64_t lock_wait;     /* Locks, critical, atomic and ordered. */
    uint64_t overhead;      /* Starting the team, and releasing it from barriers. */
    /* The sum of those three; for a nested region, over the number of teams that ran at once. */
    uint64_t potential_gain;
    struct openmp_wait *waits; /* By line, with the region's end last. */
    uint32_t wait_count;
    uint32_t id; /* In the order of discovery. */
};

struct serial_function {
    uint32_t function;
    uint64_t time; /* Self time, from samples. */
};

struct openmp_analysis {
    uint32_t ranks; /* What the times are means over; 1 without MPI. */
    bool is_in_own_terms;
    bool is_of_ranks;
    bool omits_processes; /* Some that are no rank ran regions too. */
    uint32_t threads;     /* The most that a process had in its teams at once. */
    uint32_t processors;  /* The fewest that a process could run on. */
    uint64_t elapsed;
    uint64_t serial;        /* Outside all regions. */
    uint64_t serial_in_mpi; /* The part of that in MPI calls. */
    double efficiency;      /* Work over `threads` times `elapsed`; with MPI, of compute time. */
    /* The time with 0, 1, ... `threads` threads at work, which adds up to `elapsed`. Serial time
     * counts as 1; the rest is shared out by samples. NULL for a focus or brief phases. */
    uint64_t *utilisation;

    struct openmp_region *regions;            /* By falling potential gain. */
    struct serial_function *serial_functions; /* Costliest first. */
    uint32_t *site_regions;                   /* By site of load_openmp.h; NO_ID if out of view. */
    uint32_t region_count, serial_function_count;
};

/* NULL if no process in the view ran a parallel region under the sampler. */
struct openmp_analysis *openmp_analyse(const struct view *view);
/* As for a view of own code, whichever `view` is. */
struct openmp_analysis *openmp_analyse_in_own_terms(const struct view *view);
void openmp_analysis_destroy(struct openmp_analysis *analysis);
DEFINE_CLEANUP(openmp_analysis, openmp_analysis_destroy)

/* The analysis's `efficiency` alone, from 0 to 1; NAN unless a rank ran a region. */
double openmp_efficiency(const struct view *view);

/* Whether regions ran that the sampler could not time. */
bool openmp_ran_untimed(const struct profile *profile);

/* "barrier", "critical" and so on; "end" for OPENMP_FORK. */
const char *openmp_wait_name(enum openmp_site_kind kind);
