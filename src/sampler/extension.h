/* What the sampler offers to the parts that are built on it (OpenMP, MPI, the timeline), and when
 * it calls them. A part adds its calls to extensions.c, and sets `status.activity` and
 * `status.region` of the current thread to have samples carry them.
 *
 * "Signal time" code may use no libc function but memcpy, memmove, memset, memcmp and strlen, and
 * must never wait. The build fails if it reaches anything else. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "recording/writer.h"
#include "stacks/call_context.h"
#include "stacks/status.h"

enum extension {
    EXTENSION_OPENMP,
    EXTENSION_MPI,
    EXTENSION_MPI_HISTORY,
    EXTENSION_MPI_PRESENCE,
    EXTENSION_TIMELINE,
    EXTENSION_COUNT,
};

enum {
    EXTENSION_ROOM = 512
};

/* Never unmapped, but used again for a later thread. */
struct sampled_thread {
    struct thread_status status;
    /* How long it slept since its last sample. Up to date when it or the image ends. */
    uint64_t unsampled_sleep;
    /* For each extension's own struct. Zeroed when the thread starts, and in a forked child. */
    _Alignas(64) unsigned char room[EXTENSION_COUNT][EXTENSION_ROOM];
};

/* NULL in a thread that is not sampled, such as any thread when nothing is being recorded. */
extern __thread struct sampled_thread *current_thread __attribute__((tls_model("initial-exec")));

/* Everything below is safe in any thread, and at signal time unless it says otherwise. */

/* Goes through the live threads, starting from NULL. They may be running meanwhile. */
struct sampled_thread *next_thread(const struct sampled_thread *previous);

/* Nanoseconds since the image's start, on CLOCK_MONOTONIC, up to the end of --duration. Costs a
 * system call. */
uint64_t sampler_elapsed(void);

/* A stack id is for records, and loaders resolve it with image_stack. It is in the file, with its
 * modules, before any record of a later extensions_flush. NO_STACK means that memory has run out.
 */

/* The calling thread's stack, from the call that will return to `return_address` out to its root.
 * An OpenMP worker's goes on into the code that forked it. A new stack costs about as much as a
 * sample, and one that the thread has had before a few nanoseconds. Not at signal time. */
uint32_t sampler_present_stack(uintptr_t return_address);

/* The same for hooks that ask at every call. Where new stacks keep coming faster than walking them
 * is affordable, some are given as by sampler_lone_call_stack. Valid until the next call of either.
 * Only in a sampled thread. */
struct call_context *sampler_call_context(uintptr_t return_address);

/* The call alone, below a marker for the frames that were left out. */
uint32_t sampler_lone_call_stack(uintptr_t return_address);

/* A stack of one frame, which names code that need not be running, such as a region's body. */
uint32_t sampler_address_stack(uintptr_t address);
/* Likewise, below `callers`. */
uint32_t sampler_extend_stack(uint32_t callers, uintptr_t address);

/* Adds a sentence to the profile, once. `text` must last as long as the process. */
void sampler_note(bool is_warning, const char *text);

/* Writes what there is now, as happens about once a second. For a process that is about to be
 * killed, or has just learned its rank. Not at signal time. */
void sampler_flush(void);

/* The sampler calls the rest; extensions.c passes each call on. */

struct sample {
    uint64_t elapsed; /* When it was taken. */
    uint64_t running; /* How the time since the thread's last sample was spent. */
    uint64_t blocked;
    uint32_t stack;
    enum activity activity;
    uint32_t region;
    bool is_guess; /* Time in the kernel, with an earlier stack or none. A true sample follows. */
};

struct flush {
    struct record_buffer *out;
    /* Everything that this image has written is being dropped, to keep the file small: write it
     * all again, in its most compact form. Also true for the image's first flush. */
    bool from_start;
    bool is_last; /* Before an exit or an exec. An exec may fail, and then more flushes follow. */
};

/* Before the first flush, with one thread. In a forked child all stack ids are void, and what
 * the parent counted must be forgotten. */
void extensions_start_image(bool is_forked);
/* In the ending thread, with signals blocked. */
void extensions_end_thread(struct sampled_thread *thread);
/* At signal time, in the sampled thread. */
void extensions_note_sample(struct sampled_thread *thread, const struct sample *sample);
/* These two run at signal time, in any thread but never in two at once, while the others run on.
 * What the first adds to tallies is part of the flush. It also runs before each change of phase, so
 * it must be quick. */
void extensions_before_flush(void);
void extensions_flush(const struct flush *flush);
