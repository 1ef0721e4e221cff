/* Reads the files of perf record. One that is cut or damaged gives what it holds, and a warning. */
#pragma once

#include "formats/foreign/stream.h"
#include "formats/perf/file.h"
#include "profile/profile.h"

/* A regular file, or the folder of perf record --threads. */
bool is_perf_data(const char *path);

/* `stream` is the file if it can be read only once, and else NULL. `executable` may be NULL. */
bool perf_load(struct profile *profile, const char *path, struct stream *stream,
               const char *executable, GError **error);

/* Writes all that perf_load has read into a profile's folder. */
bool perf_save(const struct profile *profile, const char *folder, GError **error);
