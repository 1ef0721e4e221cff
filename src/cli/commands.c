#include "cli/command.h"

extern const struct command help_command;

const struct command *const commands[] = {
    &help_command,
    NULL,
};
