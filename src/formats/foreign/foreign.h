/* Processes, threads and ranks for other profilers' files, which say little about them. */
#pragma once

#include "profile/profile.h"

/* Joins the process with the same pid, command and rank, unless that has the thread and part
 * already: pids repeat across nodes. */
uint32_t foreign_add_thread(struct profile *profile, struct process process, uint32_t number,
                            uint32_t part);

/* A file, and the processes that it added. */
struct foreign_file {
    const char *path;
    uint32_t first_process;
    uint32_t process_count;
};

/* These files hold no ranks, but users put them in the names. Processes get ranks if one place in
 * the names, such as the Nth number, runs through 0, 1, 2, ... with none missing. */
void foreign_take_ranks_from_names(struct profile *profile, const struct foreign_file *files,
                                   uint32_t file_count);
