/* The interpreter's memory as one walk sees it. The thread may be half-way through pushing or
 * popping a frame, so any pointer may be stale: a bad one fails the read, and never faults. */
#pragma once

#include "python/interpreter.h"
#include "unwind/memory.h"

enum {
    REMEMBERED_PAGES = 32
};

struct python_reader {
    struct python_interpreter *interpreter;
    const struct python_layout *layout;
    struct target_memory *memory;
    struct unwind_trace *trace;        /* Gets the words that decide the frames. May be NULL. */
    bool is_own_thread;                /* The caller's, which can free nothing during the walk. */
    bool is_frame_sure;                /* The one being read is known to be live. */
    bool has_failed;                   /* For good, so callers check once, afterwards. */
    uintptr_t pages[REMEMBERED_PAGES]; /* That this walk has found readable. */
};

/* Neither traced, nor a failure of the reader. */
bool python_try_word(struct python_reader *reader, uintptr_t address, uintptr_t *word);

/* These two are cached, for frames that lie side by side. They give 0 on failure. */
uintptr_t python_read_word(struct python_reader *reader, uintptr_t address);
/* The byte is not traced. */
uint8_t python_read_byte(struct python_reader *reader, uintptr_t address);

/* Not traced. `is_held` says that a live object of the thread's frames holds these bytes. */
bool python_read(struct python_reader *reader, uintptr_t address, void *bytes, size_t size,
                 bool is_held);
/* Likewise, but copies them to `room` only if it must. NULL on failure. */
const void *python_view(struct python_reader *reader, uintptr_t address, void *room, size_t size,
                        bool is_held);

/* Adds whole words that were read from `address` to the trace. */
void python_trace(struct python_reader *reader, uintptr_t address, const uintptr_t *words,
                  size_t count);
