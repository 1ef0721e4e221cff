/* The time of children that ended before they could be followed. The kernel adds a child's time to
 * its parent's account when that waits for it. What the followed children do not explain of the
 * account becomes a process of its own, "[unseen children]". */
#pragma once

#include "observer/outside/image.h"
#include "observer/proc_files.h"

/* That of one process. The run keeps it until it has ended and been charged. */
struct family {
    struct identity identity; /* The process's, with its latest parent and without arguments. */
    uint64_t account;         /* As last read. */
    uint64_t explained;       /* The part that the profile has, or that came before it. */
    uint64_t own_time;        /* Once it has ended. */
    uint64_t unread; /* How long children can have lived that were missed since that reading. */
    bool has_ended;
    bool is_shared;      /* The sampler records some descendant, so the rest need not be missing. */
    bool has_no_account; /* It ignores SIGCHLD, so it waits for nobody. */
    uint64_t unseen_count;
    int first_unseen;            /* Its pid, or 0. */
    uint64_t start;              /* That child's, or else the process's. */
    struct outside_image *image; /* NULL until something is charged. */
};

struct family *family_create(struct outside_run *run, struct birth birth,
                             const struct proc_stat *stat);
void family_destroy(struct family *family);

/* `stat` is NULL once the process is gone. */
void family_read(struct family *family, const struct identity *identity,
                 const struct proc_stat *stat);

/* Notes in the process's own image if its unseen children cannot be charged. */
void family_describe(const struct family *family, struct outside_image *image);

/* For a child that cannot be followed. */
void families_miss(struct outside_run *run, struct birth birth);

/* The sampler has got into this process, which may be gone. */
void families_share(struct outside_run *run, int pid);

void families_charge(struct outside_run *run, bool is_last);
