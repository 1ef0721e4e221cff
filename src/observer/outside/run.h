/* What all processes share that one `sonde record` samples from outside. */
#pragma once

#include "base/clock.h"
#include "observer/outside/ring.h"
#include "perf/mapped_files.h"

/* Ends a sentence. */
#define MISSING_FROM_OUTSIDE                                                                       \
    "so MPI calls and OpenMP regions are sampled but not counted, workers' stacks begin at their " \
    "threads, and there are no phases, memory sizes or bytes of I/O."

struct outside_settings {
    const char *profile;
    uint64_t origin;   /* The run's start, from the Unix epoch. */
    uint64_t duration; /* 0 for no limit. */
    uint64_t rate;     /* 0 for one that falls. */
    /* Otherwise the sampler is being preloaded, and has every process that it gets into. */
    bool is_attached;
    const char *unmet_option; /* One that was asked for, and needs the sampler; or NULL. */
};

/* A process that a sampled one has started, or had started before. */
struct birth {
    int pid, parent;
    bool is_new;
    uint64_t time;
};

/* Its times count from the run's start. */
struct outside_run {
    struct outside_settings settings;
    uint64_t monotonic_origin;
    struct rings rings;
    struct mapped_files *files;
    GArray *births;       /* Those that are not followed yet. */
    GPtrArray *families;  /* Parents first. */
    uint64_t alert_until; /* Threads or processes have begun lately, and more may. */
    GPtrArray *job_names;
    int write_failure;
};

static inline uint64_t run_time_at(const struct outside_run *run, uint64_t monotonic)
{
    return monotonic - MIN(monotonic, run->monotonic_origin);
}

static inline uint64_t run_time(const struct outside_run *run)
{
    return run_time_at(run, read_clock(CLOCK_MONOTONIC));
}
