/* Reads folded stacks, the text that flame graphs are drawn from. The counts may be samples, bytes
 * or microseconds, so they get neither a unit nor an error. */
#pragma once

#include <stdio.h>

#include "formats/foreign/stream.h"
#include "profile/profile.h"

bool folded_recognises(struct byte_span head);

bool folded_load(struct profile *profile, const char *path, struct stream *stream, GError **error);

/* After the last file, as one fraction in any decides the scale of all: adds their costs. */
bool folded_finish(struct profile *profile, GError **error);

/* Writes the sum of the files, with all that was read of them. */
void folded_write(const struct profile *profile, FILE *stream);
