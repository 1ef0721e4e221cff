/* Ties the recording to the life of the process: its start, its forks and its exit. */
#pragma once

/* The library's constructor normally runs before all others. Before glibc 2.34, libpthread can take
 * that place, and then another library's constructor may create threads first. */
void ensure_process_started(void);
