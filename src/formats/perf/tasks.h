/* The processes and threads of perf.data, with their samples, built from its records in order. */
#pragma once

#include "formats/perf/binaries.h"
#include "perf/address_space.h"

struct task_sample {
    uint64_t time;
    uint64_t value;
    uint32_t event;
    uint32_t thread;
    uint32_t stack;
};

struct task_thread {
    uint32_t tid;
    const char *name; /* Interned, or NULL. */
    uint64_t start;
};

/* One program in one process. Times count from the file's first. */
struct task_image {
    uint32_t pid, parent_pid;
    uint32_t process; /* The index of its process's first image. */
    bool was_run;     /* It began with an exec. */
    uint64_t start, end;
    struct address_space *space;
    struct task_thread *threads; /* The main thread first. */
    struct task_sample *samples;
    uint32_t thread_count;
    size_t sample_count;
};

/* Set the first three; the rest starts zeroed. */
struct tasks {
    const struct perf_file *file;
    struct binary_search *search;
    struct mapped_files *files;
    struct task_image *images;
    uint32_t image_count;
    struct id_map pids; /* Indexes into `present_images`. */
    uint32_t *present_images;
    uint32_t pid_count;
    struct id_map threads;  /* By image and tid. */
    struct id_map counters; /* Indexes into `counts`. */
    uint64_t *counts;
    uint32_t counter_count;
    uint64_t origin; /* 0 if the file has no times. */
    uint64_t end;
    uint64_t lost_records, lost_samples;
    bool was_throttled;
};

/* For a record_queue. */
void tasks_take_record(void *context, uint32_t event, struct perf_record *record);

void tasks_deinit(struct tasks *tasks);
