/* Reads the text format of Callgrind, Cachegrind and the profilers that imitate them. */
#pragma once

#include "formats/foreign/stream.h"
#include "profile/profile.h"

#define ENGINE_CALLGRIND "callgrind"
#define ENGINE_CACHEGRIND "cachegrind"

bool callgrind_recognises(struct byte_span head);

/* Adds the file to what the profile holds. One that was cut short gives what it has, and a warning;
 * a malformed one fails with its line. `path` is for messages. */
bool callgrind_load(struct profile *profile, const char *path, struct stream *stream,
                    bool folds_addresses, GError **error);
