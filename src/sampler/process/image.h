/* The program that this process is running, as all parts of the sampler see it. */
#pragma once

#include "recording/sampler_protocol.h"
#include "sampler/ticks.h"
#include "stacks/capture.h"

/* CPU time that the process spent before this image, in nanoseconds. */
struct earlier_time {
    uint64_t thread; /* By the thread that made the exec. */
    uint64_t user;
    uint64_t system;
};

struct image {
    volatile bool is_recording;
    bool began_filtered; /* By seccomp. */
    int pid;
    uint64_t monotonic_start;
    uint64_t deadline; /* Of --duration, from then on; else UINT64_MAX. */
    struct tick_mark first_mark;
    struct earlier_time earlier;
    struct process_status status;
    struct record_buffer opening; /* The records that begin the image in its file. */
    struct stack_store stacks;
};

extern struct image image;

bool is_past_deadline(void);

/* False in a child of vfork, which shares its parent's memory and must leave it alone. */
bool is_recorded_process(void);

/* Whether the program has put the calling thread under a seccomp filter, which came too late to be
 * tried. The sampler then makes only the calls that it cannot do without. */
bool has_own_filter(void);
