/* What a profile from `merge --summary` has beside the usual model.
 *
 * A few ranks are *kept*, and are ordinary processes. The others are *summed*: each still has its
 * process and threads, with a few totals, but its costs belong to a *pool*. That is a process
 * without a rank, one for each program, whose threads stand for all the summed ones of a number. */
#pragma once

#include "profile/profile.h"

#define SUMMARY_FILE "summary"

enum summary_role {
    ROLE_KEPT,
    ROLE_SUMMED,
    ROLE_POOL,
};

struct summary_thread {
    uint32_t pool;    /* Of a summed thread. */
    uint32_t members; /* Of a pool's thread. */
    bool is_helper;
    /* A summed thread's MPI calls: */
    uint64_t calls, bytes_sent, bytes_received;
    uint64_t time_with_partners;
};

/* How one amount varies over the ranks that were looked at for it; the others have none. */
struct rank_spread {
    uint64_t digest; /* Says which amount, in terms that do not depend on the profile's ids. */
    uint64_t least, most, sum;
    uint32_t most_rank;
    uint32_t ranks;
};

/* A process file, and the processes that came from it. */
struct source_process_file {
    char *name;
    GBytes *contents;
    uint32_t first_process, end_process;
};

struct job_summary {
    bool is_growing;          /* It is being made, so `files` is filled. */
    bool has_open_calls;      /* Some rank ended inside MPI, so that waits cannot be told. */
    bool has_skipped_details; /* See struct wishes. */
    uint32_t unknown_place;   /* A location that stands for a summed rank's code. */
    uint8_t *roles;           /* These two are by id, as far as any is not kept. */
    struct summary_thread *threads;
    struct costs totals; /* Of the summed threads; they have no items. */
    struct rank_spread *spreads;
    struct id_map spread_ids;
    struct source_process_file *files;
    uint32_t role_count, thread_count, spread_count, file_count;
};

bool is_summary_folder(const char *path);

/* NULL unless some rank is summed, or may soon be. */
const struct job_summary *profile_summary(const struct profile *profile);
/* Makes one if there is none. */
struct job_summary *profile_edit_summary(struct profile *profile);
/* Forgets it if all processes were kept, as the profile is then an ordinary one. */
void profile_drop_idle_summary(struct profile *profile);

bool summary_skips_record(struct profile *profile, uint64_t type);

enum summary_role process_role(const struct profile *profile, uint32_t process);
void set_process_role(struct profile *profile, uint32_t process, enum summary_role role);

static inline enum summary_role thread_role(const struct profile *profile, uint32_t thread)
{
    return process_role(profile, profile->threads[thread].process);
}

static inline bool is_pool_of_ranks(const struct profile *profile, uint32_t process)
{
    return process_role(profile, process) == ROLE_POOL && profile->processes[process].job != 0;
}

/* Zeroed for a kept thread. */
struct summary_thread summary_thread(const struct profile *profile, uint32_t thread);
struct summary_thread *edit_summary_thread(struct profile *profile, uint32_t thread);

/* How many threads have their costs in this one. */
static inline uint32_t threads_stood_for(const struct profile *profile, uint32_t thread)
{
    return MAX(summary_thread(profile, thread).members, 1);
}

/* Whether a selection, by thread id, has any pool. */
bool selects_pools(const struct profile *profile, const bool *threads);

/* "0,17,99": the ranks of which no process is summed. */
char *describe_kept_ranks(const struct profile *profile);

/* Joins it with what is known of other ranks. */
void summary_add_spread(struct job_summary *summary, struct rank_spread spread);
/* Over `ranks` ranks. False unless it is known, and adds up to `spread->sum`, which tells that it
 * is of the same selection. */
bool summary_find_spread(const struct profile *profile, uint32_t ranks, struct rank_spread *spread);
