/* The one way in for every reading command: tells inputs apart by their content, and sums them. */
#pragma once

#include "profile/loading/load.h"
#include "profile/tree/tree.h"

struct open_options {
    const char *executable; /* The program of gmon or perf's files; NULL if none was named. */
    const struct load_observer *observer; /* May be NULL. */
    /* The reader needs only lines, not instructions or jumps. Many times faster. */
    bool folds_addresses;
    struct tree_savings savings;
    /* NULL, or the paths and those to compare with, which all get the same window. */
    const char *const *peers;
    uint32_t time_rows; /* At most, if the profile's cut splits time. */
    enum {
        FLOPS_UNWANTED,
        FLOPS_IF_EXACT, /* If the code is at hand. */
        FLOPS_IF_POSSIBLE,
        FLOPS_NEEDED,
    } flops;
};

/* Loads all `paths`, a list that ends with NULL, names every location and builds the tree. A path
 * is a sonde profile, folded stacks, a Callgrind, Cachegrind, gmon or perf.data file, or a folder
 * of such files. `options` may be NULL. */
bool profile_open(struct profile *profile, const char *const *paths,
                  const struct open_options *options, GError **error);

/* Whether `path` is a sonde profile or a regular file in a format that profile_open reads. */
bool is_profile(const char *path);

/* Whether it is of a kind that --from and --to apply to. */
bool may_tell_time(const char *path);
