/* The files of a profile, and the records that every engine writes. docs/internals/format/README.md
 * is the specification. Numbers here are released: add new ones, and add fields only at a record's
 * end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECORDING_MAGIC "\x89SONDE\r\n"
#define RECORDING_LAUNCH_FILE "launch"
#define RECORDING_PROCESS_SUFFIX ".process"
/* Takes the path of the process's file, and the start of the image. */
#define RECORDING_WATCHED_FORMAT "%s.%lu.watched"

enum {
    RECORDING_VERSION = 3,
    RECORDING_MAGIC_SIZE = 8,
    RECORDING_HEADER_SIZE = RECORDING_MAGIC_SIZE + 4,
    RECORD_FRAME_SIZE = 8, /* The size of the rest, then its checksum. */
    RECORD_SIZE_LIMIT = 1 << 30,
};

/* Each part of sonde has sixteen types, starting here. */
enum record_family {
    RECORD_FAMILY_CORE = 0,
    RECORD_FAMILY_SAMPLES = 16,
    RECORD_FAMILY_COUNTS = 32,
    RECORD_FAMILY_OPENMP = 48,
    RECORD_FAMILY_MPI = 64,
    RECORD_FAMILY_TIMELINE = 80,
    RECORD_FAMILY_SYMBOLS = 96,
    RECORD_FAMILY_MERGED = 112,
    RECORD_FAMILY_MEMORY = 128,
    RECORD_FAMILY_WAITS = 144,
    RECORD_FAMILY_PERIODS = 160,
    RECORD_FAMILY_LOCKS = 176,
    RECORD_FAMILY_IO = 192,
    RECORD_FAMILY_NEXT = 208, /* A new family takes this number, and raises it. */
    RECORD_FAMILY_SIZE = 16,
    RECORD_FAMILY_COUNT = RECORD_FAMILY_NEXT / RECORD_FAMILY_SIZE,
};

enum core_record {
    RECORD_LAUNCH = 1,
    RECORD_IMAGE = 2,
    RECORD_MODULE = 3,
    RECORD_THREAD = 4,
    RECORD_METRICS = 5,
    RECORD_NOTE = 6,
    RECORD_PROGRESS = 7,
    RECORD_END = 8,
    RECORD_RANK = 9,
    RECORD_WATCHED = 10,
    RECORD_PYTHON_FUNCTION = 11,
};

/* Module 0 is no file: its addresses are markers, frames that stand for something other than code.
 */
enum {
    MARKER_MODULE = 0,
    MARKER_LIMIT = 4096, /* From here on, they are those of code that is in no file. */
};

enum marker {
    MARKER_UNKNOWN_CODE = 1,
    MARKER_INCOMPLETE_STACK = 2, /* The root of a stack whose real root was not reached. */
    MARKER_UNATTRIBUTED = 3,     /* Time that passed, but that no sample placed. */
    MARKER_BLOCKED = 4,
    MARKER_OPENMP_WAIT = 5,
    MARKER_OPENMP_IDLE = 6,
    MARKER_OPENMP_LOCK_WAIT = 7,
    MARKER_SKIPPED_FRAMES = 8, /* The middle of a stack that was too deep to keep. */
    MARKER_LOADING = 9,        /* The kernel and the dynamic linker, before the sampler starts. */
    MARKER_OPENMP_RUNTIME = 10,
    MARKER_OPENMP_FORK = 11,  /* Between a worker's stack and the one that forked it. */
    MARKER_KERNEL = 12,       /* Time in the kernel, on behalf of unknown code. */
    MARKER_MERGED_CALLS = 13, /* Only in the model: calls past the limit on contexts. */
    MARKER_CUT_STACK = 14,    /* The root of a stack that was deeper than the kernel's copy. */
    MARKER_IDLE = 15,         /* A processor with nothing to run. */
};

enum module_kind {
    MODULE_FILE = 0,
    MODULE_PROGRAM = 1, /* The image's main executable. */
    MODULE_VDSO = 2,
    MODULE_GENERATED = 3,
    MODULE_PYTHON = 4, /* Its addresses are those of python_records.h. */
    MODULE_MARKERS = 5,
};

enum ending {
    ENDING_NONE = 0, /* Still running, or killed with nobody left to say so. */
    ENDING_EXIT = 1,
    ENDING_EXEC = 2,
    ENDING_SIGNAL = 3,
    ENDING_STOPPED = 4, /* By --duration, while the process ran on. */
    ENDING_UNKNOWN = 5, /* The recording is whole, but its maker did not learn how it ended. */
};

/* Times are nanoseconds; a `start` counts from the Unix epoch. */

/* The only record of the launch file. */
struct launch_record {
    const char *identity; /* The same for all ranks of one job, and for no other job. */
    const char *engine;   /* "sampled" or "exact" */
    const char *sonde_version;
    const char *directory;
    uint64_t start;
    const char *const *arguments; /* Ends with NULL. */
    uint32_t user;
    bool without_source; /* Nobody is to save source text in this profile. */
};

/* Opens a process file, and again after each exec. Module and thread ids hold until the next. */
struct image_record {
    const char *host;
    const char *executable;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t processors; /* How many the process may run on. */
    uint64_t start;
    const char *const *arguments; /* Ends with NULL. */
    const char *other_machine;    /* The architecture, if it may not have run here; else NULL. */
};

struct module_record {
    uint32_t id; /* From 1. */
    enum module_kind kind;
    const char *path;
    const uint8_t *build_id;
    size_t build_id_size;
    uint64_t file_size;
    uint64_t modified;
    /* Only for code without a file: the vDSO's whole ELF image, or generated code at `address`. */
    const uint8_t *contents;
    size_t contents_size;
    uint64_t address;
};

/* May be repeated, to give a thread its new name. */
struct thread_record {
    uint32_t id; /* From 0, in order of creation. */
    uint32_t tid;
    const char *name;
    uint64_t start;
};

/* A later one replaces an earlier one, so whoever reaps a process can add how it died. */
struct end_record {
    enum ending how;
    uint32_t code; /* The exit status or the signal. */
    uint64_t elapsed;
    uint64_t user_time;
    uint64_t system_time;
    uint64_t children_time; /* Of all descendants that were waited for; 0 if unknown. */
};

struct metric_record {
    const char *name;
    const char *unit; /* "seconds" (stored as nanoseconds), or what is counted: "instructions". */
};
