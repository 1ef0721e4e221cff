/* What `sonde record` asked for. Read once, and copied, since programs overwrite their environment.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct event_setting {
    const char *name; /* NULL if no event is sampled. */
    uint32_t type;
    uint64_t config;
    uint64_t period;
};

struct settings {
    const char *profile;
    uint64_t rate; /* 0 for one that falls as the run grows. */
    struct event_setting event;
    uint64_t origin;     /* 0 if unknown. */
    uint64_t duration;   /* 0 for no limit. */
    const char *watcher; /* These may be NULL. */
    const char *keeper;
    const char *phase_finder;
    const char *preload;
    const char *library_path;
    const char *const *variables; /* Every SONDE_ variable, as NAME=VALUE. Ends with NULL. */
    const char *const *arguments; /* The program's. Ends with NULL. */
};

extern struct settings settings;

/* False if nothing is to be recorded. `arguments` may be NULL. */
bool settings_read(const char *const *arguments, const char *const *environment);
