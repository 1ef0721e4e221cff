/* The tables of `sonde io`. Each takes over `head`, which is for JSON and may be NULL. */
#pragma once

#include "analysis/io/io.h"
#include "cli/output/table.h"

void print_io_files(const struct output *output, const struct view *view,
                    const struct io_analysis *io, json_t *head);
void print_io_sites(const struct output *output, const struct view *view,
                    const struct io_analysis *io, json_t *head);
void print_io_sizes(const struct output *output, const struct view *view,
                    const struct io_analysis *io, json_t *head);

/* A path as people know it: relative to the run's folder if it is inside. */
const char *short_path(const struct profile *profile, const char *path);
