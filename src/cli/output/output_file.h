/* A file that appears whole or not at all, so a failure leaves an earlier one as it was.
 * The path "-" is standard output. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#include "support/cleanup.h"

struct output_file {
    FILE *stream;
    char *path;
    char *draft_path; /* NULL when writing straight to a pipe or a device. */
};

struct output_file *output_file_create(const char *path, GError **error);
bool output_file_commit(struct output_file *file, GError **error);
/* Discards what was not committed. */
void output_file_destroy(struct output_file *file);
DEFINE_CLEANUP(output_file, output_file_destroy)
