/* Finds the program to run, as execvp would, and tells beforehand what would go wrong. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* As env has them. */
enum launch_failure {
    STATUS_OWN_FAILURE = 125,
    STATUS_NOT_RUNNABLE = 126,
    STATUS_NOT_FOUND = 127,
};

/* Returns its path, or NULL after setting `status`. */
char *program_find(const char *name, int *status, GError **error);

/* Explains a failed exec, and returns the status for it. */
int program_fail_to_run(const char *name, int cause, GError **error);

/* Also true of a script whose interpreter is. */
bool program_is_static(const char *path);

/* Fails for a static program, unless `option`, which needs a preloaded library, is NULL. */
bool program_check_option(const char *name, const char *path, const char *option, GError **error);

/* Fails if the program can be sampled neither from inside nor from outside. */
bool program_check_samplable(const char *name, const char *path, GError **error);
