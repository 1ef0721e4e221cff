/* The instructions at which --phase-at begins a phase. No block runs through one, so a thread comes
 * to the dispatcher there. The translator lock guards them. */
#pragma once

#include "exact/program/modules.h"

/* Asks `sonde record` for the module's. False if it cannot be reached. */
bool stops_add(const struct module *module);

/* The name of the phase, or NULL. */
const char *stop_at(struct place place);

/* Removes all that begin this phase. Their blocks remain until the next flush. */
void stops_remove(const char *phase);
