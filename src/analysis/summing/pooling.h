/* What the steps of sums_create share. */
#pragma once

#include "profile/loading/summary_records.h"

struct pooling {
    struct profile *profile;
    uint32_t *pools;         /* By thread: the one that gets its costs, or NO_ID if it is kept. */
    uint32_t *process_pools; /* Likewise by process. */
    bool *is_fresh;          /* By process: it has just been summed. */
    struct id_map keys;
    struct sums sums;
};

/* Folds the parts of a long key into one id. */
static inline uint32_t key_of(struct pooling *pooling, uint32_t first, uint32_t second)
{
    return id_map_intern(&pooling->keys, id_pair(first, second), pooling->keys.count);
}

static inline uint32_t text_key(const char *text)
{
    return g_quark_from_string(text);
}

static inline bool is_fresh(const struct pooling *pooling, uint32_t thread)
{
    return pooling->is_fresh[pooling->profile->threads[thread].process];
}

/* Also sums the waits. */
void sum_mpi(struct pooling *pooling, const struct mpi_data *data);
void sum_openmp(struct pooling *pooling, const struct openmp_data *data);
