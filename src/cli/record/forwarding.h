/* Gets a variable to the ranks on other hosts. Most launchers pass on their whole environment, but
 * Open MPI's passes only what it is told to. */
#pragma once

#include "cli/record/launch_plan.h"

/* `plan` runs a launcher. */
void forward_to_other_hosts(struct launch_plan *plan, const char *variable);
