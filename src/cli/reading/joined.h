/* A sampled and a counted profile of one program, read together under the same filters. */
#pragma once

#include "analysis/roofline/roofline.h"
#include "cli/reading/reading.h"

/* Opens the profile at `path`, which must be of the other kind than `reading`. Its warnings and any
 * doubts about the pair go to the notes of `reading`. */
struct reading *reading_join(const struct reading *reading, const struct arguments *arguments,
                             const char *path, GError **error);

/* For such a pair, in either order. */
struct roofline *roofline_of_readings(const struct reading *one, const struct reading *other,
                                      GError **error);
