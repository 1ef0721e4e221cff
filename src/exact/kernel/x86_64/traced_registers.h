/* A leak checker stops the program's threads with ptrace, from a child that shares their memory,
 * and searches their registers and live stacks. It must find the program's, and not the engine's.
 */
#pragma once

#include "exact/runtime/thread.h"

/* After a call of ptrace that has succeeded. */
void show_program_registers(const struct system_call *call);
