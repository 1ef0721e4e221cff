/* The handler of the sample signal, and the program's view of all handlers. The program may set its
 * own action for that signal: it is kept here, and gets every such signal that is not a tick. */
#pragma once

#include <signal.h>
#include <stdbool.h>

void signal_action_install(void);

/* Does what sigaction does, as the program sees it: returns -1 and sets errno on failure. */
int signal_action_change(int number, const struct sigaction *wanted, struct sigaction *before);

bool program_uses_sample_signal(void);

/* For when the program has an alternate stack with no room for a second signal: from now on, no
 * sample interrupts a handler that runs on one. */
void signal_actions_protect_stacks(void);

/* The root of all code that runs at signal time. */
void on_sample_signal(int number, siginfo_t *info, void *context);
