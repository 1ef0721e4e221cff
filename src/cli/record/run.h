/* One recorded run, from checking the request to the summary. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct run_request {
    char *const *command; /* Ends with NULL. */
    int *pids;            /* In place of a command. */
    uint32_t pid_count;
    const char *inside_option; /* The first that needs a library in the program, or NULL. */
    const char *output;        /* NULL for a new name. */
    const char *page;          /* Where to write the viewer; NULL for nowhere. */
    uint64_t rate;
    const char *event;
    unsigned hooks; /* As sampler_launch_prepare takes them. */
    bool is_exact;
    const char *const *exact_settings;  /* As exact_command_line takes them. */
    const char *const *phase_functions; /* Ends with NULL. */
    uint64_t duration;                  /* In nanoseconds; 0 for no limit. */
    bool measures_ceilings;
    bool is_quiet;
    bool without_source;
};

/* Returns the program's exit status, or dies by its signal. An error means that the program did not
 * run, and comes with a status of enum launch_failure. */
int record_run(const struct run_request *request, GError **error);

/* For the binaries that are kept open, and for perf events. A program must have been forked by
 * then, so that it keeps its own. */
void raise_own_limits(void);

void warn_of_write_failure(const char *profile, int cause);
