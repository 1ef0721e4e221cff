/* Tells, from what the launcher put in its environment, whether a process is a rank of a parallel
 * job. A rank's children inherit that, so a wrapper script and its program are one rank. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct rank {
    uint32_t number;
    uint32_t world_size; /* 0 if the launcher does not say. */
};

/* Launchers and their daemons are never ranks, although Slurm may start them as tasks. */
bool find_rank(const char *const *environment, const char *executable, struct rank *rank);

/* mpirun, srun and their like, by the last part of the path. */
bool is_launcher(const char *executable);
/* What a launcher starts on each host, and a lone MPI program starts for itself. */
bool is_launcher_daemon(const char *executable);

/* NULL if the variable is not set. */
const char *environment_value(const char *const *environment, const char *name);
