/* The Python functions that one process's stacks have met. A function is its name, file and first
 * line, and not its code object, whose address may soon be another's.
 * Any thread may add to it, also at signal time, and none ever waits. */
#pragma once

#include <limits.h>

#include "base/bytes.h"
#include "python/interpreter.h"
#include "recording/writer.h"

enum {
    TEXT_LIMIT = PATH_MAX /* In characters. The rest is cut off. */
};

struct python_function {
    struct byte_span name, file;
    uint32_t first_line;
    bool is_qualified; /* The name has those of the classes and functions around it. */
};

struct python_functions;

/* `module` is the id for their frames. NULL without memory. */
struct python_functions *python_functions_create(uint32_t module);
void python_functions_destroy(struct python_functions *functions);

uint32_t python_functions_module(const struct python_functions *functions);

/* Returns the function's key. When the table is full, the key gets no name. */
uint64_t python_functions_add(struct python_functions *functions,
                              const struct python_function *function);

/* Whether the module has functions, but no record yet. */
bool python_functions_have_news(const struct python_functions *functions);

/* Adds records for the module and the functions that have none yet, or for all.
 * One thread at a time. */
void python_functions_put(struct python_functions *functions, bool all, struct record_buffer *out);

/* Adds records for those that have none in the table of another process, at that address. */
void python_functions_put_remote(memory_reader *read, void *context, uintptr_t functions,
                                 struct record_buffer *out);
