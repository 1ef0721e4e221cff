/* Finds the very files that perf sampled, wherever they are now. */
#pragma once

#include "formats/perf/file.h"

struct binary_search {
    const char *folder;     /* That holds perf.data. */
    const char *executable; /* Named by the user, or NULL. */
    uint64_t recorded;      /* When perf.data was last written. */
    bool is_local;          /* Some file that it maps is here, with the same inode. */
};

/* A mapped_file_opener, whose context is a binary_search. */
int open_sampled_binary(void *context, const struct perf_mapping *mapping);

/* Gives the mapping the build id that the file lists for it. */
void identify_mapping(struct binary_search *search, const struct perf_file *file,
                      struct perf_mapping *mapping);
