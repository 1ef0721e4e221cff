/* A command describes itself once; parsing, --help, manual pages and completion follow from that.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum exit_status {
    STATUS_SUCCESS = 0,
    STATUS_ERROR = 1,
    STATUS_USAGE = 2,
};

struct command_option {
    const char *name; /* Without the dashes. NULL ends a list. */
    char letter;
    const char *value; /* "PATH", or the choices as "text|csv|json"; NULL for a switch. */
    const char *help;
    bool value_is_optional; /* It can then be given only as --name=VALUE. */
};

struct command_example {
    const char *line; /* NULL ends a list. */
    const char *purpose;
};

struct arguments;

enum {
    OPTION_LIST_LIMIT = 4
};

struct command {
    const char *name;
    const char *operands; /* For the usage line: "FUNCTION [PROFILE...]". */
    const char *summary;  /* One short line. */
    const char *description;
    const struct command_option *options[OPTION_LIST_LIMIT];
    const struct command_example *examples;
    bool runs_a_program;     /* Options end at the first operand, and wrong usage exits 125. */
    bool can_fold_addresses; /* It looks at machine code only for loops and Flops. */
    bool can_skip_estimate;  /* It needs a tree only for a focus, or for regions. */
    bool omits_helpers;      /* It leaves out MPI's helper threads under every metric. */
    bool joins_profiles;     /* It reads a sampled and a counted one, as --with does. */
    bool reads_waits;        /* It tells which ranks waited for which. A page does so too. */
    bool reads_timeline;     /* It may show what each thread did when. A page does so too. */
    bool writes_page;        /* That has every metric, but only the costlier machine code. */
    /* Returns the exit status. An error is printed by the caller; with one, a status of 0 or 1
     * becomes the one that suits the error's kind. */
    int (*run)(const struct arguments *arguments, GError **error);
};

struct given_option {
    const struct command_option *option;
    const char *value;
};

struct arguments {
    const struct command *command;
    struct given_option *options;
    uint32_t option_count;
    char **operands; /* Ends with NULL. */
    uint32_t operand_count;
};

/* `words` starts with the command's name. Free with arguments_deinit, also after a failure. */
bool arguments_parse(struct arguments *arguments, const struct command *command, int word_count,
                     char **words, GError **error);
void arguments_deinit(struct arguments *arguments);

bool argument_given(const struct arguments *arguments, const char *name);
/* The last value given, or NULL. */
const char *argument_text(const struct arguments *arguments, const char *name);
/* Every value given, in order, and then NULL. The caller frees the array. */
const char **argument_texts(const struct arguments *arguments, const char *name);
/* Whether `word` is in a value such as "rank,function", in any letter case. */
bool argument_lists(const struct arguments *arguments, const char *name, const char *word);
/* Gives the value's place among the option's choices, "text|csv|json". Leaves `choice` alone if
 * the option was not given. */
bool argument_choice(const struct arguments *arguments, const char *name, unsigned *choice,
                     GError **error);
/* Likewise, for a whole number. */
bool argument_number(const struct arguments *arguments, const char *name, uint64_t least,
                     uint64_t most, uint64_t *value, GError **error);
/* Likewise, for a percentage such as "2.5" or "2.5%". */
bool argument_percent(const struct arguments *arguments, const char *name, double *percent,
                      GError **error);

/* Reads a number of seconds, such as "2.5" or "2.5s". */
bool option_seconds(const struct given_option *given, uint64_t *nanoseconds, GError **error);

/* All the command's options, with --help last. Of two with one name, the first counts. */
GPtrArray *command_options(const struct command *command);

/* All commands, in the order of the help. Ends with NULL. */
extern const struct command *const commands[];
