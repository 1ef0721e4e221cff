/* Finds what a user means by a function's name, a file's name, or lists of ranks, threads and
 * parts. */
#pragma once

#include "profile/profile.h"

/* `text` is a full name, a raw symbol or an unambiguous part of a name, in any letter case where
 * that is unambiguous. Functions of one name are chosen together, unless "@MODULE", "@FILE" or
 * " #2" follows. Returns a flag per function id, and in `first` one of them; or NULL, with the
 * candidates in the error. */
bool *lookup_function(const struct profile *profile, const char *text, uint32_t *first,
                      GError **error);

/* A flag per function id: whether its name, with or without parameters or scope, matches `text`
 * in any letter case. NULL if none does, or if no * or ? in `text` is a wildcard. */
bool *lookup_wildcard(const struct profile *profile, const char *text);

/* `text` is a path or its end. Leaves `file` at NO_ID if none matches, and fails if several do. */
bool lookup_file(const struct profile *profile, const char *text, uint32_t *file, GError **error);

/* Each list is like "0,4-7", or NULL for all. Returns a flag per thread id. */
bool *lookup_threads(const struct profile *profile, const char *ranks, const char *threads,
                     const char *parts, GError **error);
