/* The names of output and log files, in which %p, %q{VARIABLE}, %n and %% stand for something. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* What one process fills a name with. */
struct name_values {
    uint32_t pid;
    const char *directory;
    char **environment;
    unsigned *sequence; /* Counts up with each %n. */
};

/* Returns an absolute path, or NULL. `flag` is for the message. */
char *expand_file_name(const char *flag, const char *format, const struct name_values *values,
                       GError **error);

/* Adds the name of each variable that `format` uses. */
void list_name_variables(const char *format, GPtrArray *names);
