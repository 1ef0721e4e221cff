/* Keeps the user's binaries open while they run, so that they still give their names at the end of
 * the run if they have been rebuilt or deleted meanwhile. */
#pragma once

/* Holds those that the process has mapped now. */
void hold_binaries_of(int pid);
