/* Finds a program's file, and tells whether the dynamic linker will load the sampler into it.
 * It opens files, so other threads must not share the caller's descriptors. Safe after vfork. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* A program as an exec function names it. */
struct program_name {
    const char *path;   /* Empty if `descriptor` is the program's own. */
    int descriptor;     /* Of the folder that a relative path starts from, or AT_FDCWD. */
    const char *search; /* The folders in which to look for a bare name, or NULL. */
};

/* Looks for it as execvp does. Returns 0, or the errno that says why it cannot be run. */
int search_program(struct program_name program, char path[PATH_MAX]);

enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_FOREIGN, /* For another architecture. */
    OBSTACLE_STATIC,
    OBSTACLE_IDENTITY, /* It runs as another user or group. */
};

/* Follows scripts to their interpreters. A program that cannot be found or run has none. */
enum obstacle obstacle_of(struct program_name program);
