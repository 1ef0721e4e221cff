/* The files that processes have mapped. Code and unwind tables are read from these, since the
 * process may be gone, or closed to others. Each is opened once, when a stack first needs it. */
#pragma once

#include "perf/record.h"
#include "recording/writer.h"
#include "symbols/binary.h"
#include "unwind/unwind.h"

#define VDSO_PATH "[vdso]"

struct mapped_files;
struct mapped_file;

/* Returns a descriptor, which the caller closes, or -1. A file of another build than the mapping
 * names is treated as missing. The vDSO is asked for only if it differs from sonde's own. */
typedef int mapped_file_opener(void *context, const struct perf_mapping *mapping);

struct mapped_files *mapped_files_create(mapped_file_opener *open_file, void *context);
void mapped_files_destroy(struct mapped_files *files);

/* Any build is the same as none. */
bool is_same_build(struct byte_span wanted, const struct binary *binary);

/* Copies what it needs. NULL for memory that is no file. */
struct mapped_file *mapped_files_intern(struct mapped_files *files,
                                        const struct perf_mapping *mapping);

/* Without " (deleted)". */
const char *mapped_file_path(const struct mapped_file *file);

/* A file as one process has loaded it. */
struct loaded_file {
    struct mapped_file *file;
    struct unwind_module code;
    uint64_t start, end; /* Of all that can be read. */
};

/* From one of its executable mappings. Sets all but the id. */
struct loaded_file mapped_file_load(struct mapped_file *file, const struct perf_mapping *mapping);

/* The bytes lie within one page. */
bool loaded_file_read(const struct loaded_file *loaded, uint64_t address, void *bytes, size_t size);

void loaded_file_put(const struct loaded_file *loaded, bool is_program, struct record_buffer *out);
