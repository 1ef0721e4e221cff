/* The operations that a rank keeps. Whenever there are too many, they are thinned further. */
#pragma once

#include "sampler/mpi/history.h"

/* A message or collective, as all who take part name it. */
struct ticket {
    uint64_t key;
    uint32_t lot;
    uint32_t partners;
    float interval; /* Since the last of its channel. */
    float horizon;  /* How far back its causes may lie. */
    enum party party;
};

/* After MPI has started. The more ranks, the fewer operations each keeps. */
void operation_log_open(uint32_t world_size);
/* When that was. */
uint64_t operation_log_start(void);

/* In the caller's turn. `steps` has OPERATION_STARTS, OPERATION_ENDS or both. */
void operation_log_add(const struct ticket *ticket, const struct timing *timing, unsigned steps,
                       uint32_t siblings);

/* At signal time. The file knows the sites with ids below `site_count`. */
void operation_log_flush(const struct flush *flush, uint32_t site_count);
