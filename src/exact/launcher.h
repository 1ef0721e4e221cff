/* The engine's command line: sonde-exact NAME=VALUE... -- PROGRAM [ARG...]
 * It finds the program as execvp does, and starts the engine again to run it. */
#pragma once

_Noreturn void launch(const char **arguments, const char *const *environment);
