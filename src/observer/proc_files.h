/* What /proc says of another process. A thread's id serves for its process too, and still does when
 * the first thread has ended. Results are empty, or NULL, for one that is gone or closed to us. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* /proc/TID/NAME, and where it leads if it is a link. */
char *proc_path(int tid, const char *name);
char *proc_link(int tid, const char *name);
char *proc_text(int tid, const char *name);

/* The words of "cmdline" or "environ". */
char **proc_words(int tid, const char *name);

enum {
    PROC_LINE_SIZE = 256
};

/* The start of a file about the thread alone. Leaves the line empty on failure, and returns errno
 * or 0. */
int proc_thread_line(int pid, int tid, const char *name, char line[PROC_LINE_SIZE]);

/* Arrays of int. The children are those that the thread itself started. */
GArray *proc_threads(int pid);
GArray *proc_children(int tid);

struct proc_status {
    int process;
    uint32_t user;
    bool is_runnable;
    uint64_t sleeps; /* How often the thread has given up its processor. */
};

bool proc_read_status(int tid, struct proc_status *status);

struct proc_stat {
    int parent;
    uint64_t start;                  /* From the Unix epoch. */
    uint64_t user_time, system_time; /* Of all threads, in nanoseconds. */
    uint64_t children_time;          /* Of all descendants that were waited for. */
    bool ignores_children;           /* So it waits for none. */
    bool is_exiting;                 /* The first thread is, or has. */
    int wait_status;                 /* Then as waitpid will give it. */
};

bool proc_read_stat(int pid, struct proc_stat *stat);

/* In nanoseconds. For a thread that is running, they are as of the scheduler's last tick. */
struct proc_schedule {
    uint64_t running, queued;
};

/* Also false if the kernel keeps no statistics. */
bool proc_read_schedule(int pid, int tid, struct proc_schedule *schedule);
