/* How the engine starts itself for a new program. It is executed with the program's own arguments
 * and environment, so `ps` and /proc show those. What it needs besides follows the environment,
 * and variables that would steer its own dynamic linker are disguised on the way. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "exact/program/executable.h"

struct handover {
    int descriptor; /* Of the program's ELF file. */
    uint64_t signal_mask;
    const char *name;         /* The path that was asked for. */
    const char *process_file; /* Empty for the first program. */
};

/* Also passes the settings on. Returns only on failure, with -errno. */
long handover_exec(const struct handover *handover, const char *const *arguments,
                   const char *const *environment, struct arena *scratch);

/* Takes the settings, and leaves the environment as the program is to see it. Returns false if the
 * engine was started in some other way. */
bool handover_receive(struct handover *handover, char **environment);
