/* Counts the calls that reach the kernel. Whatever buffers above them, each byte passes here once.
 * These keep errno. `caller` is a hook's return address, and `began` is from ticks_now. */
#pragma once

#include "optional_hooks/io/descriptors.h"
#include "recording/io_records.h"

/* False before the start, and if memory ran out then. Nothing else may be called without it. */
extern bool is_counting;

/* `result` is the call's: its bytes if it reads or writes, or negative for a failure. */
void count_on_descriptor(enum io_operation operation, int descriptor, long result, uint64_t began,
                         uintptr_t caller);
void count_on_path(enum io_operation operation, int folder, const char *path, long result,
                   uint64_t began, uintptr_t caller);
void count_opening(int folder, const char *path, bool is_for_writing, int descriptor,
                   uint64_t began, uintptr_t caller);
/* `caller` may be 0. */
void count_on_file(enum io_operation operation, struct file file, long result, uint64_t began,
                   uintptr_t caller);

/* Forgets the descriptor, and gives what it stood for. It needs no is_counting. */
struct file file_before_closing(int descriptor);

/* The body of a hook that makes a call, and then counts it with `result` and `began`. */
#define COUNTED(call, counting)                                                                    \
    uint64_t began = ticks_now();                                                                  \
    __auto_type result = (call);                                                                   \
    if (is_counting)                                                                               \
        (counting);                                                                                \
    return result
