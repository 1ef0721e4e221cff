/* The rules about one hot loop of the user's own. Each returns whether it has settled the loop, so
 * that no later one speaks of it. */
#pragma once

#include "analysis/advice/advisor.h"
#include "analysis/advice/compilers.h"
#include "symbols/source_loops.h"

struct loop_case {
    struct advisor *advisor;
    const struct hot_loop *hot;
    const struct diagnosis *diagnosis;
    struct build build;
};

/* What may keep a compiler from vectorising a loop, as bits. */
enum obstacle {
    OBSTACLE_CALL = 1 << 0,
    OBSTACLE_BRANCH = 1 << 1,
    OBSTACLE_SUM = 1 << 2,
    OBSTACLE_EXTREME = 1 << 3,
    OBSTACLE_RUN_TIME_STRIDE = 1 << 4,
    OBSTACLE_CHOSEN_INDEX = 1 << 5, /* An irregular access. */
    OBSTACLE_GATHER = 1 << 6,       /* A strided or indirect one. */
    OBSTACLE_LASTING = 1 << 7,      /* A recurrence, an early exit or an inner loop. */
};

unsigned obstacles_of(const struct diagnosis *diagnosis);

/* Whether the source shows what may be a recurrence through memory. The machine code hides one if
 * the load and the store have pointers of their own, or a stride that is set at run time. */
bool may_recur(const struct profile *profile, const struct loop *loop);

/* Its row of the roofline if it is near the ceiling of memory or of the last level; else NULL. */
const struct roofline_row *find_traffic_bound(const struct advisor *advisor,
                                              const struct loop *loop);

/* Whether it has a line and many passes, and waits neither for memory nor for its last pass. */
bool vectors_would_pay(const struct loop_case *subject);
bool is_scalar_and_could_gain(const struct loop_case *subject);

/* Whether it has too many arrays for the compiler to check that none overlap. */
bool may_alias(const struct loop_case *subject);
/* The remedy for that, after a space. The caller frees it. */
char *no_overlap_sentence(const struct build *build);

/* Where the Fortran statements of `body` have the variable of `loop` among their subscripts. All
 * strides of an assumed-shape array are set at run time, so only this can tell its order. */
struct subscript_uses count_subscripts(const struct profile *profile, const struct loop *body,
                                       const struct loop *loop);

/* A finding at the loop, with its cost. The evidence is "The loop takes 1.2 s." and then `format`.
 */
G_GNUC_PRINTF(3, 4)
struct finding loop_finding(const struct loop_case *subject, const char *title, const char *format,
                            ...);

/* Adds it as a `scalar-loop`. Takes over `remedy`. */
bool add_scalar_loop(const struct loop_case *subject, struct finding finding, const char *cause,
                     char *remedy);

/* In the order in which they run. */
bool advise_on_cheap_calls(const struct loop_case *subject);
bool advise_on_loop_order(const struct loop_case *subject);
bool advise_on_cache_misses(const struct loop_case *subject);
bool advise_on_memory_bound(const struct loop_case *subject);
bool advise_on_collapsed_loop(const struct loop_case *subject);
bool advise_on_reduction(const struct loop_case *subject);
bool advise_on_branches(const struct loop_case *subject);
bool advise_on_loop_flags(const struct loop_case *subject);
bool advise_on_aliasing(const struct loop_case *subject);
bool advise_on_narrow_vectors(const struct loop_case *subject);
