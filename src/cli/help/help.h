/* Help text, made from the commands' own descriptions. */
#pragma once

#include "cli/command_line/command.h"

void print_overview(void);
void print_command_help(const struct command *command);

/* Returns NULL, with a suggestion in the error, for an unknown name. */
const struct command *find_command(const char *name, GError **error);
