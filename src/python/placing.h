/* Puts a thread's Python frames in the places of the interpreter's loops on its native stack.
 *
 * The thread may be the caller's own, interrupted anywhere, or another that stands still. Memory is
 * seen only through an `unwind_target`. Where Python's frames do not agree with the native ones,
 * those stay as they are. Safe at signal time. */
#pragma once

#include "python/functions.h"
#include "python/interpreter.h"

/* For one walk at a time. It is python_scratch_size() zeroed bytes, touched only as needed. */
struct python_scratch;
size_t python_scratch_size(void);

enum {
    PYTHON_STACK_LIMIT = 1024 /* Of a stack's capacity. */
};

enum stack_owner {
    STACK_OF_CALLER,
    STACK_OF_OTHER,  /* A thread that is blocked. */
    STACK_OF_FORKER, /* The outer part of one that is running on in an OpenMP region. */
};

struct python_thread {
    uint32_t tid;
    enum stack_owner owner;
    bool is_complete; /* Its native stack. */
};

struct python_walk {
    struct python_interpreter *interpreter;
    struct python_functions *functions;
    struct python_scratch *scratch;
    struct unwinder *unwinder; /* It has just walked the stack, and its target is still valid. */
    struct python_thread thread;
};

/* The stack's trace, if it has one, gains the words that decided the Python frames. */
void python_place_frames(const struct python_walk *walk, struct unwind_stack *stack);
