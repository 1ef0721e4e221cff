/* One record of the kernel's perf events, from a ring or from perf.data. Its layout follows from
 * the event's attributes; see perf_event_open(2). */
#pragma once

#include <linux/perf_event.h>

#include "base/bytes.h"

/* A file, or memory, that a process has mapped. */
struct perf_mapping {
    uint32_t pid;
    uint64_t start, size;
    uint64_t offset;        /* In the file. */
    uint64_t device, inode; /* 0 if unknown. */
    uint64_t generation;    /* Of the inode; likewise. */
    struct byte_span build_id;
    const char *path; /* As the kernel writes it: also "//anon", "[vdso]", "/a (deleted)". */
    bool is_executable;
};

struct perf_sample {
    uint64_t address;
    uint64_t period;
    struct byte_span counts;    /* In the event's read_format. */
    struct byte_span callchain; /* Addresses in user space, the innermost first. */
    uint64_t register_mask;
    struct byte_span registers; /* Of user space; empty unless that runs 64-bit code. */
    struct byte_span stack;     /* From the stack pointer up. */
};

/* It points into the bytes that it was decoded from. What the record lacks is 0. */
struct perf_record {
    uint32_t type; /* PERF_RECORD_MMAP2 becomes PERF_RECORD_MMAP. */
    uint16_t misc;
    uint32_t pid, tid;
    uint64_t time;
    uint64_t id; /* Of the event. */
    union {
        struct perf_sample sample;
        struct perf_mapping mapping;
        struct {
            const char *name;
            bool is_exec;
        } comm;
        struct {
            uint32_t parent_pid, parent_tid;
        } task;        /* Fork and exit. */
        uint64_t lost; /* Records, or samples. */
    };
};

/* `bytes` are the whole record, with its header. Returns false if they are too few. */
bool perf_record_decode(const struct perf_event_attr *event, struct byte_span bytes,
                        struct perf_record *record);

struct perf_count {
    uint64_t id;
    uint64_t value; /* Since the event was opened. */
};

/* One of the counters that were read with a sample. Returns false past the last. */
bool perf_sample_count(const struct perf_event_attr *event, const struct perf_sample *sample,
                       size_t index, struct perf_count *count);

static inline bool perf_record_is_in_kernel(const struct perf_record *record)
{
    return (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
}
