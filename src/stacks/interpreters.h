/* The Pythons among one process's modules. Any thread may add to the list and use it, also at
 * signal time, and none ever waits. A zeroed struct is empty. */
#pragma once

#include "python/placing.h"
#include "stacks/loaded_object.h"

struct interpreters {
    struct known_interpreter *newest;
};

/* Adds the object if it holds a known Python, whose frames then take a module id from `last_id`. */
void interpreters_consider(struct interpreters *interpreters, int pid,
                           const struct loaded_object *object, uint32_t *last_id);

/* What one walker needs to find Python's frames. */
struct python_finder {
    const struct interpreters *interpreters;
    struct unwinder *unwinder;
    struct python_scratch **scratch; /* Allocated at the first need. */
};

/* As python_place_frames, for each of the interpreters. */
void find_python_frames(const struct python_finder *finder, struct python_thread thread,
                        struct unwind_stack *stack);

/* As for python_functions. */
bool interpreters_have_news(const struct interpreters *interpreters);
void interpreters_put(const struct interpreters *interpreters, bool all, struct record_buffer *out);
/* For the list at that address in another process. */
void interpreters_put_remote(int pid, uintptr_t address, struct record_buffer *out);

void interpreters_deinit(struct interpreters *interpreters);
