/* What `sonde record` is about to execute. It starts as the user's command in the user's
 * environment, and each engine changes it to get itself in. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct launch_plan {
    char *file;
    char **arguments;
    char **environment;
};

void launch_plan_init(struct launch_plan *plan, const char *file, char *const *arguments);
void launch_plan_deinit(struct launch_plan *plan);

/* A NULL `value` removes the variable. */
void launch_plan_set(struct launch_plan *plan, const char *name, const char *value);

/* The absolute path of a file in lib/sonde of this installation. */
char *find_engine(const char *name, GError **error);
