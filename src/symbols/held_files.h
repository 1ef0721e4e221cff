/* Finds the very file that ran, and keeps files at hand that may be replaced before a run ends. */
#pragma once

#include "symbols/binary.h"

/* Opens the file at `path` now, once, and keeps it until the process ends. Call it only while no
 * thread is opening binaries. */
void symbols_hold_file(const char *path);

/* A build id decides; without one, size and time do. With neither, any file at `path` will do. */
struct binary_identity {
    const char *path;
    const char *build_id;
    uint64_t size;
    uint64_t modified; /* Nanoseconds since the Unix epoch. */
};

/* From the path, or else from a held file. NULL if none is the one. */
struct binary *binary_open_identical(const struct binary_identity *identity);

/* 0 for a missing file. */
uint64_t file_modified(const char *path);
