#include "python/threads.h"

#include "python/arch/pthread.h"
#include "unwind/trace.h"

enum {
    STEP_LIMIT = 1 << 13, /* Ends the walk of a list that is being changed. */
};

/* Gives 0 on failure, which is no failure of the walk: other threads come and go meanwhile. */
static uintptr_t peek(const struct python_reader *reader, uintptr_t address)
{
    uintptr_t word;
    return target_read_word(reader->memory, address, &word) ? word : 0;
}

/* A thread has a state in each sub-interpreter that it has used. */
static bool has_frames(const struct python_reader *reader, uintptr_t state)
{
    uintptr_t top = peek(reader, state + reader->layout->thread_top);
    return reader->layout->loop_previous ? peek(reader, top + reader->layout->loop_previous) : top;
}

/* Only later versions keep the tid themselves, and some forget it in a fork. */
static uintptr_t search_lists(const struct python_reader *reader, uint32_t tid)
{
    const struct python_layout *layout = reader->layout;
    unsigned steps = 0;
    uintptr_t interpreter =
        peek(reader, reader->interpreter->runtime + layout->runtime_interpreters);
    for (; interpreter && steps++ < STEP_LIMIT;
         interpreter = peek(reader, interpreter + layout->interpreter_next)) {
        for (uintptr_t state = peek(reader, interpreter + layout->interpreter_threads);
             state && steps++ < STEP_LIMIT &&
             peek(reader, state + THREAD_INTERPRETER) == interpreter;
             state = peek(reader, state + THREAD_NEXT)) {
            if ((uint32_t)peek(reader, peek(reader, state + layout->thread_id) + PTHREAD_TID) ==
                    tid &&
                has_frames(reader, state))
                return state;
        }
    }
    return 0;
}

static uintptr_t find_slot(const struct python_reader *reader, uintptr_t state)
{
    uintptr_t slot = peek(reader, state + reader->layout->thread_id) + PTHREAD_SPECIFICS;
    for (int left = PTHREAD_SPECIFIC_WORDS; left > 0; left--, slot += sizeof slot) {
        if (peek(reader, slot) == state)
            return slot;
    }
    return 0;
}

uintptr_t python_find_thread(struct python_reader *reader, struct thread_memo *memo, uint32_t tid)
{
    struct remembered_thread *known = &memo->threads[tid % REMEMBERED_THREADS];
    uintptr_t runtime = reader->interpreter->runtime;
    uintptr_t in_slot;
    if (known->tid != tid || known->runtime != runtime || !known->slot ||
        !python_try_word(reader, known->slot, &in_slot) || in_slot != known->state) {
        uintptr_t state = search_lists(reader, tid);
        *known =
            (struct remembered_thread){tid, runtime, state, state ? find_slot(reader, state) : 0};
    }
    if (reader->trace && known->state) {
        /* A later call may read the state again only if these words show that it is still there.
         * Python's end frees it under a thread that runs on. */
        bool is_ending = python_read_word(reader, runtime + reader->layout->runtime_finalizing);
        python_trace(reader, known->slot, &known->state, 1);
        reader->trace->is_broken |= is_ending || !known->slot;
    }
    return known->state;
}
