/* `sonde record --pid`: one recording of processes that are running already. */
#pragma once

#include "cli/record/run.h"

/* Returns the command's exit status. An error means that nothing was recorded. */
int record_attached(const struct run_request *request, GError **error);
