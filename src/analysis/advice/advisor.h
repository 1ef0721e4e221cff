/* What the rules of sonde advise share. A rule reads the profile through this, and adds a finding
 * only where the profile holds the evidence for it. */
#pragma once

#include "analysis/advice/advice.h"
#include "analysis/advice/hot_loops.h"
#include "analysis/view/crowding.h"
#include "analysis/view/quality.h"
#include "support/units.h"

/* What a view's measure is about. A rule runs only where it can price its findings. */
enum subject {
    TIME = 1 << 0,
    WORK = 1 << 1, /* Instructions or cycles. */
    MISSES = 1 << 2,
    FAULTS = 1 << 3,
    OTHER = 1 << 4,
    ANY = TIME | WORK | MISSES | FAULTS | OTHER,
    REBUILDS = 1 << 5, /* Marks a rule that is of no use for an installed program. */
};

struct advisor {
    const struct view *view;
    const struct profile *profile;
    struct run_facts facts;
    struct crowding crowding;
    struct advice *advice;
    enum subject subject;
    struct hot_loops *hot;           /* Of the program's own hot code. */
    const struct roofline *roofline; /* NULL without a second profile. */
    uint64_t explained_kernel_time;
    struct cost *holder_costs;  /* By function: of its own code, with what is inlined there. */
    uint32_t *holder_locations; /* By function: its costliest location, or NO_ID. */
    bool *is_notable; /* By function: it has, with its calls, cost enough to look at its name. */
    bool *has_better_remedy;        /* By function: its loops are not worth tuning as they are. */
    struct openmp_analysis *openmp; /* NULL without OpenMP, like... */
    struct mpi_analysis *mpi;       /* ...this without MPI. */
};

/* Whether `cost` is enough of the total, and rests on enough samples, to be worth a finding.
 * The findings of one cause are shown only if they have several times as much together. */
bool is_worth_advice(const struct advisor *advisor, struct cost cost);

/* Ranks whose threads take turns on processors wait for each other whatever their shares. */
static inline bool has_crowded_ranks(const struct advisor *advisor)
{
    return advisor->facts.ranks > 1 && advisor->crowding.worst.threads > 0;
}

/* Takes over the texts. */
void add_finding(struct advisor *advisor, struct finding finding);

/* A finding with only its place filled in. */
struct finding finding_at(const struct advisor *advisor, uint32_t location);
/* At the nearest own code from this frame of the view upwards, or else about the whole run. */
struct finding finding_at_frame(const struct advisor *advisor, uint32_t frame);
static const struct finding whole_run_finding = {.function = NO_ID, .file = NO_ID};

void point_at_function(struct finding *finding, const struct profile *profile, uint32_t function);

/* Whether an earlier rule has spoken of the same line or, for a line of 0, the same function. */
bool has_finding(const struct advisor *advisor, const char *kind, const struct finding *place);

/* "1.2 s", or "5.502 G instructions". */
struct number_text describe_cost(const struct advisor *advisor, struct cost cost);

/* The top cost and what to look at next; NULL if the run has too little. */
char *describe_next_step(const struct advisor *advisor);

/* In the order in which they run. */
void advise_on_unoptimised_code(struct advisor *advisor);
void advise_on_reference_blas(struct advisor *advisor);
void advise_on_constant_powers(struct advisor *advisor);
void advise_on_scalar_maths(struct advisor *advisor);
void advise_on_page_faults(struct advisor *advisor);
void advise_on_array_temporaries(struct advisor *advisor);
void advise_on_allocation(struct advisor *advisor);
void advise_on_formatted_io(struct advisor *advisor);
void advise_on_loops(struct advisor *advisor);
void advise_on_oversubscription(struct advisor *advisor);
void advise_on_serial_share(struct advisor *advisor);
void advise_on_short_regions(struct advisor *advisor);
void advise_on_region_imbalance(struct advisor *advisor);
void advise_on_lock_contention(struct advisor *advisor);
void advise_on_hangs(struct advisor *advisor);
void advise_on_mutex_contention(struct advisor *advisor);
void advise_on_rank_imbalance(struct advisor *advisor);
void advise_on_late_ranks(struct advisor *advisor);
void advise_on_tiny_messages(struct advisor *advisor);
void advise_on_small_io(struct advisor *advisor);
void advise_on_blocked_time(struct advisor *advisor);
void advise_on_kernel_time(struct advisor *advisor);
void advise_on_heap(struct advisor *advisor);
