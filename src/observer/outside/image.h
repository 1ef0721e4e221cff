/* The recording of one image that is sampled from outside: its sums, and its file in the profile.
 * Times count from the run's start. */
#pragma once

#include "observer/outside/run.h"
#include "observer/probes.h"
#include "perf/address_space.h"
#include "recording/process_file.h"
#include "recording/processors.h"
#include "recording/rank.h"
#include "recording/stretches.h"

/* What can be read only while the process lives. */
struct identity {
    int pid, parent;
    char **arguments; /* NULL until they have been read. */
    bool is_rank;
    struct rank rank;
    struct processor_mask processors; /* Those that any of its threads may use. */
};

struct outside_image {
    struct outside_run *run;
    struct identity identity;
    uint64_t start;
    char name[16]; /* Of its first thread. It stands in for a program that was never seen. */
    struct address_space *space;
    struct probes *probes;
    struct stretches *timeline;
    uint32_t thread_count; /* Ever. */
    uint32_t most_threads; /* At one time. */
    uint64_t cpu;
    uint64_t lost_samples;

    /* The rest is for writing. */
    struct row_sums all_rows, new_rows;
    struct record_buffer definitions;
    GHashTable *notes;
    struct process_file *file; /* NULL until the first write. */
    size_t definitions_written;
    uint64_t lost_written, blocked_written, written_until;
    uint64_t next_rewrite, next_blocked;
    long compact_size;
    bool has_failed;
};

/* Takes the identity without its arguments. */
struct outside_image *outside_image_create(struct outside_run *run, const struct identity *identity,
                                           uint64_t start);
void outside_image_destroy(struct outside_image *image);

/* A repeat renames the thread. */
void outside_image_name_thread(struct outside_image *image, uint32_t id, int tid, const char *name,
                               uint64_t start);

/* As row_sums_add. */
void outside_image_add(struct outside_image *image, struct row_place place,
                       struct row_amount amount, uint64_t start, uint64_t end);

/* CPU time without samples, which passed since the last write. */
void outside_image_add_unsampled(struct outside_image *image, uint64_t time, uint64_t now);

/* A text is stored once. */
G_GNUC_PRINTF(3, 4)
void outside_image_note(struct outside_image *image, bool is_warning, const char *format, ...);

/* Brings the file up to `now`. `end` is NULL while the image goes on. */
void outside_image_write(struct outside_image *image, uint64_t now, const struct end_record *end);

/* Takes back all that was written. */
void outside_image_remove(struct outside_image *image);
