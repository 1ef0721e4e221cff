/* What `sonde control` asks of a running process. */
#pragma once

#include "exact/runtime/process.h"

/* For the engine's own thread. Obeys an order if one is waiting, and answers with the status. */
void obey_order(struct process *process);
