/* Finds the interpreter's state for a thread, whether or not that holds the GIL. */
#pragma once

#include "python/reader.h"

enum {
    REMEMBERED_THREADS = 16
};

/* Spares most walks the search through all threads. A zeroed struct is empty. */
struct thread_memo {
    struct remembered_thread {
        uint32_t tid;
        uintptr_t runtime;
        uintptr_t state;
        uintptr_t slot; /* Where pthread_setspecific keeps `state`, for as long as that lives. */
    } threads[REMEMBERED_THREADS];
};

/* The address of its PyThreadState, or 0. */
uintptr_t python_find_thread(struct python_reader *reader, struct thread_memo *memo, uint32_t tid);
