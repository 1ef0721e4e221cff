/* The engine's one signal handler. It notes the signal and steers the thread to the dispatcher:
 *
 * - At one of the program's instructions, the registers are the program's, so it goes at once.
 * - In code that the engine added, it steps with the trap flag to the next such instruction.
 * - In the engine, it goes on, since it looks at `needs_attention` before it leaves or blocks. */
#pragma once

#include <signal.h>

void on_signal(int signal, siginfo_t *info, void *context);
