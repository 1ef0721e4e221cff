/* Reads memory that may be unmapped, without a fault. Safe at signal time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arch/architecture.h"

enum {
    OWN_PROCESS = 0
};

/* Once, early. Finds out whether a seccomp filter would kill for the usual way to read. */
void process_reading_prepare(void);

/* `pid` may be OWN_PROCESS. Returns 0 or -errno. */
int process_read(int pid, uintptr_t address, void *bytes, size_t size);

/* A quicker read of this process. It faults if another thread unmaps the memory meanwhile, so
 * process_read uses it only where a sandbox denies process_vm_readv. */
int read_after_probing(uintptr_t address, void *bytes, size_t size);

/* False if the text is unreadable, or does not fit with its terminator. */
bool process_read_text(int pid, uintptr_t address, char *text, size_t capacity);
