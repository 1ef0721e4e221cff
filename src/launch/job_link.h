/* Messages between the sonde commands that mpirun or srun started as one job.
 *
 * They go through the job's own MPI library, which is loaded at run time, so that one build serves
 * Open MPI and MPICH's family, and needs neither. A lone command is a job of one task. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "support/cleanup.h"

/* Names the library. If it is empty, each command works alone. */
#define MPI_LIBRARY_VARIABLE "SONDE_MPI_LIBRARY"

struct job_link {
    uint32_t task, task_count;
    bool is_cut_off; /* There are other tasks, out of reach. `task_count` is then 1. */
    struct mpi_calls *mpi;
};

/* All tasks must call this, the last two, and nothing of MPI before. */
struct job_link *job_link_create(GError **error);

/* Returns at once. NULL may be sent too. */
void job_link_send(struct job_link *link, uint32_t task, GBytes *message);
/* The next of that task's messages. */
GBytes *job_link_receive(struct job_link *link, uint32_t task);

/* Whether no task has an error. Task 0 then has the first, and the others none. */
bool job_link_agree(struct job_link *link, GError **error);

void job_link_destroy(struct job_link *link);
DEFINE_CLEANUP(job_link, job_link_destroy)
