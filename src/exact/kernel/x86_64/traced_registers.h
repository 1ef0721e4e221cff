/* A leak checker searches the registers and live stacks of the threads that it has stopped. It must
 * find the program's, and not the engine's. */
#pragma once

#include "exact/runtime/thread.h"

/* After a call of ptrace that has succeeded. */
void show_program_registers(const struct system_call *call);
