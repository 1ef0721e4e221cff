/* The records of the sampler. docs/internals/format/samples.md is the specification. */
#pragma once

#include "recording/records.h"

enum sample_record {
    RECORD_STACKS = RECORD_FAMILY_SAMPLES,
    RECORD_SAMPLES = RECORD_FAMILY_SAMPLES + 1,
    RECORD_LOST_SAMPLES = RECORD_FAMILY_SAMPLES + 2,
    RECORD_BLOCKED = RECORD_FAMILY_SAMPLES + 3,
    RECORD_HANDOVER = RECORD_FAMILY_SAMPLES + 4,
    RECORD_UNSAVED = RECORD_FAMILY_SAMPLES + 5,
    RECORD_EVENT_SAMPLES = RECORD_FAMILY_SAMPLES + 6,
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
    /* Values that stand as they are. */
    SAMPLE_RUNNING = 0, /* CPU time, and the wall time that passed while ready to run. */
    SAMPLE_BLOCKED = 1, /* Wall time alone. */
    SAMPLE_EVENT = 2,   /* Occurrences of the perf event. */
    /* Weights, which the reader fits to a thread's total. */
    SAMPLE_POINT = 3,
    SAMPLE_KERNEL_TICK = 4,
    SAMPLE_KERNEL_POINT = 5,
    SAMPLE_EVENT_POINT = 6,
    /* Facts about a thread, whose stack means nothing. */
    SAMPLE_CPU_TOTAL = 7,
    SAMPLE_EVENT_TOTAL = 8,
    SAMPLE_SQUARES = 9, /* CPU time times the weight that held then, in square microseconds. */
    SAMPLE_IN_STEP = 10,
    SAMPLE_KERNEL_IN_STEP = 11,
    SAMPLE_EVENT_FAILURE = 12,
    SAMPLE_START_PHASE = 13, /* From 1 to PHASES: when, between two ticks, it began. */
    SAMPLE_QUEUED = 14,      /* The part of its blocked time in which it only lacked a processor. */
    /* From the watcher: for how long it had been asleep at this stack, when it was last seen. */
    SAMPLE_STILL_BLOCKED = 15,
};

enum {
    PHASES = 256,
    SAMPLE_ROW_WIDTH = 10,
};

/* Whether a process's rows of this kind speak of a thread's whole life, and of no place. */
static inline bool is_thread_total(enum sample_kind kind)
{
    return kind == SAMPLE_BLOCKED || kind >= SAMPLE_CPU_TOTAL;
}
