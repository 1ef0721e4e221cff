/* One program in one process, seen through perf's records: what it has mapped, and the stacks of
 * its samples. An exec needs a new one. */
#pragma once

#include "perf/mapped_files.h"

struct address_space;

/* `files` must outlive it. */
struct address_space *address_space_create(struct mapped_files *files);
/* It has the parent's mappings, and no stacks. */
struct address_space *address_space_fork(const struct address_space *parent);
void address_space_destroy(struct address_space *space);
/* Frees most of its memory, for when few more samples will come. */
void address_space_drop_caches(struct address_space *space);

/* Replaces what was mapped there. Only executable mappings count. */
void address_space_map(struct address_space *space, const struct perf_mapping *mapping);

/* Unless it is set, the program is the first file that is mapped. Empty if there is none. */
const char *address_space_program(const struct address_space *space);
void address_space_set_program(struct address_space *space, const char *path);

/* The stack of a sample in user space: from its copy of the stack, or else its call chain, or else
 * its address alone; [kernel] if it has none. These three give NO_STACK when memory has run out. */
uint32_t address_space_sample(struct address_space *space, const struct perf_record *record);

/* `callers` may be NO_STACK. */
uint32_t address_space_marker(struct address_space *space, uint32_t callers, enum marker marker);

/* The stack of a blocked thread, which is read from the process. */
uint32_t address_space_walk(struct address_space *space, const struct unwind_registers *registers,
                            int tid);

/* Adds records for the modules and stacks that are new since the last call. */
void address_space_put(struct address_space *space, struct record_buffer *out);
