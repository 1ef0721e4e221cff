/* What `sonde record` and the sampler agree on. Both come from one build, so this may change. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SAMPLER_LIBRARY "libsonde-sampler.so"

/* Each is an option of `record`, and a library libsonde-NAME.so from src/optional_hooks/NAME/. */
#define HOOK_LIBRARIES(X) X(memory) X(locks) X(io)
#define HOOK_LIBRARY_ID(name) HOOK_LIBRARY_##name,

enum {
    HOOK_LIBRARIES(HOOK_LIBRARY_ID) HOOK_LIBRARY_COUNT,
    OWN_LIBRARY_COUNT = 1 + HOOK_LIBRARY_COUNT,
};

/* The sampler is told what to do through the environment. */
#define VARIABLE_PREFIX "SONDE_"
#define VARIABLE_PROFILE "SONDE_PROFILE"   /* The folder's absolute path. */
#define VARIABLE_RATE "SONDE_RATE"         /* 0 for one that falls as the run grows. */
#define VARIABLE_EVENT "SONDE_EVENT"       /* TYPE,CONFIG,PERIOD,NAME for perf_event_open. */
#define VARIABLE_WATCHER "SONDE_WATCHER"   /* The name of an abstract Unix socket. */
#define VARIABLE_KEEPER "SONDE_KEEPER"     /* Likewise. */
#define VARIABLE_ORIGIN "SONDE_ORIGIN"     /* The run's start, as in the launch record. */
#define VARIABLE_DURATION "SONDE_DURATION" /* Nanoseconds from then on, if they are limited. */
#define VARIABLE_PHASE_FINDER "SONDE_PHASE_FINDER" /* A socket's name, with --phase-at. */
/* What LD_PRELOAD and LD_LIBRARY_PATH must contain. The second is only for paths with spaces. */
#define VARIABLE_PRELOAD "SONDE_PRELOAD"
#define VARIABLE_LIBRARY_PATH "SONDE_LIBRARY_PATH"

/* Begins the names of the files that `sonde record` writes of processes without the sampler. The
 * host and the pid follow. */
#define OUTSIDE_FILE_PREFIX "outside-"

enum {
    FIRST_RATE = 500
};

/* Where a process's objects are to be found. */
struct object_roots {
    uintptr_t first_link; /* The program's link_map. */
    uintptr_t program_header;
    uintptr_t vdso_header;
    uintptr_t own_code[OWN_LIBRARY_COUNT]; /* In the sampler, then in each hook library; or 0. */
    uint32_t initial_count; /* How many were loaded at the start, and so can never be unloaded. */
    bool has_namespaces;    /* dlmopen has loaded objects that are not on the program's list. */
};

/* The process also puts each cost into a ring, from which the watcher copies the unsaved ones. */
enum {
    JOURNAL_SIZE = 4096
};

struct journal_entry {
    uint32_t thread, stack, region;
    uint16_t phase;
    uint8_t activity, kind;
    uint64_t value, waited;
    uint32_t samples;
    uint32_t serial; /* From 1. Written last. */
};

/* What the process's file holds. */
struct save_point {
    uint64_t journal_count;
    uint64_t stacks;
    uint64_t file_size;
    uint64_t elapsed; /* As in its last record of progress. */
};

/* In the sampled process, for the watcher to read. */
struct process_status {
    uint64_t start;  /* As in the image's record. It tells one image from the next. */
    uint64_t offset; /* How long after the run's start that is. */
    uint32_t phase;
    uint32_t slice_shift;
    uintptr_t first_thread;
    uint64_t loads;      /* Calls of dlopen and dlmopen. */
    bool has_namespaces; /* As in the roots. */
    uintptr_t stack_tree, journal, interpreters;
    struct save_point saved;
    uint64_t journal_count;
};

enum message_kind {
    MESSAGE_STARTED,
    MESSAGE_CANNOT_WRITE,
    /* These ask for a static program to be sampled from outside. A byte comes back if it will be.
     */
    MESSAGE_STATIC_EXEC,  /* `task` is the thread that is about to run it, or 0 for the first. */
    MESSAGE_STATIC_CHILD, /* `task` is the child that has begun to. */
};

/* What is sent on a connection to the watcher. Times are in nanoseconds. */
struct watcher_message {
    enum message_kind kind;
    int error;
    int task;
    uintptr_t status_address;
    uint64_t start;
    uint64_t monotonic_start;
    uint64_t deadline;          /* From that start. */
    uint64_t earlier_user_time; /* Of the process's earlier images. */
    uint64_t earlier_system_time;
    struct object_roots roots;
    char file_name[128];
};
