/* Manual pages in roff, made from the commands' own descriptions. */
#pragma once

#include "cli/command_line/command.h"

/* Writes sonde.1, and sonde-COMMAND.1 for each command. */
bool write_manual(const char *folder, GError **error);
