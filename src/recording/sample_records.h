/* The records of the sampler. docs/format/samples.md is the specification. */
#pragma once

#include "recording/records.h"

enum sample_record {
    RECORD_STACKS = RECORD_FAMILY_SAMPLES,
    RECORD_SAMPLES = RECORD_FAMILY_SAMPLES + 1,
    RECORD_LOST_SAMPLES = RECORD_FAMILY_SAMPLES + 2,
    RECORD_BLOCKED = RECORD_FAMILY_SAMPLES + 3,
    RECORD_HANDOVER = RECORD_FAMILY_SAMPLES + 4,
};

/* Stacks are numbered from 1. This is the parent of an outermost frame. */
enum {
    NO_STACK = 0
};

/* What a thread was doing, where its stack alone does not tell. */
enum activity {
    ACTIVITY_WORKING = 0,
    ACTIVITY_OPENMP_WAIT = 1,
    ACTIVITY_OPENMP_IDLE = 2,
    ACTIVITY_OPENMP_LOCK_WAIT = 3,
    ACTIVITY_OPENMP_RUNTIME = 4,
    ACTIVITY_MPI = 5,
};

enum sample_kind {
    SAMPLE_RUNNING = 0, /* CPU time, and the wall time that passed while ready to run. */
    SAMPLE_BLOCKED = 1, /* Wall time alone. */
    SAMPLE_EVENT = 2,   /* Occurrences of the perf event. */
};
