/* Finds the functions whose instructions a reader has no need to tell apart: see enum folding.
 * A large program runs a million instructions in some thousand functions, so this is what lets it
 * load quickly. */
#pragma once

#include "profile/loading/count_definitions.h"

/* One stretch of a function's code. */
struct fold {
    uint64_t start;
    uint64_t end;
    uint32_t location; /* Which takes all of its self cost; NO_ID until it has some. */
};

struct count_folds {
    struct fold *folds;
    uint32_t *block_folds; /* By block; NO_ID for one that keeps its instructions. */
    struct parallel_work *naming;
};

/* How much one run of a path says for keeping its instructions: one for each, and more for a call,
 * since a small loop around a costly maths routine is worth advice too. */
static inline unsigned path_weight(const struct counter_definition *path)
{
    enum {
        CALL_WEIGHT = 32
    };
    return path->length + (path->transfer & TRANSFER_CALL ? CALL_WEIGHT : 0);
}

/* `weights` has the sum of each block's paths. The names that these blocks will need are read in
 * the background, so leave the profile's symbols alone until count_folds_deinit. */
struct count_folds count_folds_find(const struct profile *profile,
                                    const struct count_definitions *definitions,
                                    const uint64_t *weights);
void count_folds_deinit(struct count_folds *folds);

static inline struct fold *fold_of(const struct count_folds *folds, uint32_t block)
{
    return folds->block_folds[block] == NO_ID ? NULL : &folds->folds[folds->block_folds[block]];
}
