/* What a program asked of its files, by file and by line of own code. The calls are those that
 * reached the kernel. Times are nanoseconds, summed over the threads. */
#pragma once

#include "analysis/view/view.h"
#include "recording/io_records.h"

struct io_amounts {
    uint64_t calls[IO_OPERATION_COUNT];
    uint64_t bytes_read, bytes_written;
    uint64_t time;
    /* Of reads and writes, by size class. */
    uint64_t sized_calls[SIZE_CLASS_COUNT], sized_bytes[SIZE_CLASS_COUNT],
        sized_time[SIZE_CLASS_COUNT];
};

/* A file, or those whose paths differ only in numbers. */
struct io_file {
    char *path;     /* With * for each number that differs. */
    uint64_t files; /* 0 if unknown. */
    uint64_t size;  /* Of those that were written, in the end; 0 if unknown, or the view has only
                       part of the writing. */
    uint32_t ranks; /* Without MPI, 1. */
    struct io_amounts amounts;
};

/* One line's use of one of the files. */
struct io_site {
    uint32_t location; /* In own code; NO_ID if none led there. */
    uint32_t callee;   /* What it called at most cost; may be NO_ID. */
    uint32_t file;     /* An index into `files`. */
    struct io_amounts amounts;
    uint64_t callee_time;
};

struct io_analysis {
    struct io_file *files; /* Both by falling time. */
    struct io_site *sites;
    uint32_t file_count, site_count;
    struct io_amounts total;
};

/* NULL unless the run was recorded with --io. */
struct io_analysis *io_analyse(const struct view *view);
void io_analysis_destroy(struct io_analysis *analysis);
DEFINE_CLEANUP(io_analysis, io_analysis_destroy)

/* Whether much more was written than the files hold. */
static inline bool is_written_over(const struct io_file *file)
{
    return file->size > 0 &&
           file->amounts.bytes_written > file->size + MAX(file->size / 2, 1000000);
}
