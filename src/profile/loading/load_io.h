/* Loads what `record --io` counted. Times are nanoseconds. The amounts also become metrics. */
#pragma once

#include "profile/loading/image.h"
#include "recording/io_records.h"

enum io_metric {
    IO_BYTES_READ,
    IO_BYTES_WRITTEN,
    IO_CALLS,
    IO_TIME,
    IO_METRIC_COUNT,
};

/* One image's files with alike paths; see recording/numbered_paths.h. */
struct io_group {
    const char *path; /* Of one of them. */
    uint64_t differing;
    bool has_more; /* Files than it has members. */
};

/* One file of a group. */
struct io_member {
    uint32_t group;
    uint64_t hash; /* Of its path. */
    uint64_t size; /* In the end, if the image wrote it; else 0. */
};

struct io_calls {
    uint32_t thread;
    uint32_t node;
    uint32_t group;
    enum io_operation operation;
    unsigned size_class;
    uint64_t time, count, bytes;
};

struct io_data {
    struct io_group *groups; /* The first is OTHER_FILES. */
    struct io_member *members;
    struct io_calls *calls;
    uint32_t group_count, member_count, call_count;
    bool has_unplaced; /* Some calls are of an unknown thread and stack, and stand under the first
                          thread. */
};

extern const struct family_loader io_loader;

/* NULL unless the run was recorded with --io. */
const struct io_data *profile_io(const struct profile *profile);

bool is_io_metric(const char *name);
