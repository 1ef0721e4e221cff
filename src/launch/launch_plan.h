/* What `sonde record` is about to execute. It starts as the user's command in the user's
 * environment, and each engine changes it to get itself in. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct launch_plan {
    char *file;
    char **arguments;
    char **environment;
};

/* What either engine is told once the profile exists. */
struct directions {
    const char *profile;
    const char *keeper; /* These are sockets' names, or NULL. */
    const char *phase_finder;
    uint64_t origin;   /* The run's start, from the Unix epoch. */
    uint64_t duration; /* 0 for no limit. */
};

void launch_plan_init(struct launch_plan *plan, const char *file, char *const *arguments);
void launch_plan_deinit(struct launch_plan *plan);

/* A NULL `value` removes the variable. */
void launch_plan_set(struct launch_plan *plan, const char *name, const char *value);

/* For variables that hold a list with colons. An entry is added only if it is not there. */
void launch_plan_put_first(struct launch_plan *plan, const char *list, const char *entry);
void launch_plan_take_out(struct launch_plan *plan, const char *list, const char *entry);

/* The new argument gets `index`. */
void launch_plan_insert(struct launch_plan *plan, unsigned index, const char *argument);

/* The absolute path of this installation's bin/sonde, and of a file in its lib/sonde. */
char *find_sonde(void);
char *find_engine(const char *name, GError **error);
