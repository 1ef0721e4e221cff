/* The records of the OpenMP hooks. docs/internals/format/openmp.md is the specification. */
#pragma once

#include "recording/records.h"

enum openmp_record {
    RECORD_OPENMP_PROCESS = RECORD_FAMILY_OPENMP, /* These two are of versions 1 and 2. */
    RECORD_OPENMP_SITE = RECORD_FAMILY_OPENMP + 1,
    RECORD_OPENMP_UNTIMED = RECORD_FAMILY_OPENMP + 2,
    RECORD_OPENMP_TEAMS = RECORD_FAMILY_OPENMP + 3,
    RECORD_OPENMP_WAITS = RECORD_FAMILY_OPENMP + 4,
    RECORD_OPENMP_ELAPSED = RECORD_FAMILY_OPENMP + 5,
    RECORD_OPENMP_OPEN_WAITS = RECORD_FAMILY_OPENMP + 6,
    RECORD_OPENMP_THREADS = RECORD_FAMILY_OPENMP + 7,
    RECORD_OPENMP_LATENESS = RECORD_FAMILY_OPENMP + 8,
};

/* The places in a region where time is measured. */
enum openmp_site_kind {
    OPENMP_FORK = 0, /* The region as a whole, with the barrier that ends it. */
    OPENMP_BARRIER = 1,
    OPENMP_TASK_WAIT = 2,
    OPENMP_COPYPRIVATE = 3,
    OPENMP_CRITICAL = 4,
    OPENMP_LOCK = 5,
    OPENMP_ATOMIC = 6,
    OPENMP_ORDERED = 7,
    OPENMP_SITE_KIND_COUNT,
};

static inline int openmp_site_is_lock(enum openmp_site_kind kind)
{
    return kind >= OPENMP_CRITICAL;
}
