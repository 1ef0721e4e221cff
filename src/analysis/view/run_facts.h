/* What a profile says about its run as a whole. */
#pragma once

#include "profile/profile.h"

struct run_facts {
    bool is_finished;
    const struct process *cut_short; /* The first process that did not end by itself, or NULL. */
    const struct process *failed;    /* The first that exited with an error, or NULL. */
    const struct process *vanished;  /* The first of which nothing is known after an exec. */
    uint64_t elapsed;                /* From the first start to the last end; 0 if unknown. */
    uint64_t user_time;
    uint64_t system_time;
    uint32_t ranks; /* Those that are in the profile. */
    uint32_t processes;
    uint32_t threads;
    uint64_t samples;
    uint64_t complete_stacks;
    uint64_t lost_samples;
};

struct run_facts gather_run_facts(const struct profile *profile);

static inline bool is_unfinished(const struct process *process)
{
    return process->ending == ENDING_NONE || process->ending == ENDING_SIGNAL;
}

/* "exited 0", "killed by SIGTERM", ... */
char *describe_ending(const struct process *process);
