/* The checks of `sonde doctor`. Each finds a fact, and says what follows from it. */
#pragma once

#include <glib.h>

enum verdict {
    VERDICT_GOOD,
    VERDICT_NOTE,   /* sonde works, with a limit. */
    VERDICT_BROKEN, /* Something that sonde offers will not work. */
};

struct diagnosis {
    const char *subject;
    enum verdict verdict;
    char *fact;
    const char *consequence; /* May be NULL. */
};

struct examination {
    GArray *diagnoses;
    const char *scratch; /* An empty folder. */
};

G_GNUC_PRINTF(5, 6)
void diagnose(struct examination *examination, const char *subject, enum verdict verdict,
              const char *consequence, const char *format, ...);

/* Runs a command. Returns whether it succeeded, and in `first_line` how its output starts. */
gboolean try_command(const char *const *command, char **first_line);

void examine_machine(struct examination *examination);
void examine_installation(struct examination *examination);
void examine_toolchain(struct examination *examination);
void examine_program(struct examination *examination, const char *name, const char *path);
