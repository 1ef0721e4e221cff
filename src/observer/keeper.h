/* The part of `sonde record` that keeps the program's binaries until their names are saved, though
 * they may be rebuilt or deleted, or exist only in a container. It holds each open, and copies into
 * the profile those that another process may have to name: the job's last rank, or a reader after
 * a kill. It has a thread of its own, since a file server can make a copy wait.
 * A process has one keeper. */
#pragma once

#include <stdbool.h>

/* Returns the name of the socket for recording/keeper_link.h, or NULL if the system gives none. */
const char *keeper_listen(void);

/* Call it once the process `program` has been forked, with signals blocked. With no `profile` it
 * makes no copies. */
void keeper_start(int program, const char *profile);

/* Takes it over. */
void keeper_add_descriptor(int descriptor);

/* Keeps the file at `path`, if there is one. */
void keeper_add_file(const char *path);

/* Keeps the files whose code the process has mapped now. */
void keeper_add_process(int pid);

/* Keeps all that has been sent so far, which on a busy machine the thread may not yet have. */
void keeper_catch_up(void);

/* Once the program has ended. `hands_over` says that another process may save the names. */
void keeper_finish(bool hands_over);
