/* What a running process has mapped, and the way to those files, which may have been deleted or
 * replaced since, or exist only in the process's container. */
#pragma once

#include "perf/mapped_files.h"

/* Calls `visit` for each mapping of the thread's process, except those of writable data. */
void visit_mappings(int tid, void (*visit)(void *context, const struct perf_mapping *mapping),
                    void *context);

/* A mapped_file_opener. The keeper gets the file too, for its names. */
int open_mapped_file(void *unused, const struct perf_mapping *mapping);
