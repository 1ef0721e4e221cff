/* A process's file, together with what its watcher wrote about it in files of its own. */
#pragma once

#include <glib.h>

#include "base/bytes.h"

/* The file's contents, with the watcher's records at the end of each image. NULL on failure. */
GBytes *process_file_read(const char *path, GError **error);

static inline struct byte_span span_of(GBytes *bytes)
{
    return (struct byte_span){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}
