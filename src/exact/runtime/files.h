/* Files, by raw system calls. The engine holds no descriptor while the program runs. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/bytes.h"

/* Returns a descriptor that is closed on exec, or -errno. */
int file_open(const char *path, int flags);
void file_close(int descriptor);

/* The file's whole contents, read-only; empty on failure. */
struct byte_span file_map(int descriptor);
void file_unmap(struct byte_span contents);

/* Where a symbolic link points, or which file a descriptor has open; empty on failure. */
void file_read_link(const char *link, char target[PATH_MAX]);
void file_path_of(int descriptor, char path[PATH_MAX]);
