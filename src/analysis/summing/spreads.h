/* Notes how the costs of functions, lines, modules, threads and MPI sites vary over the ranks. A
 * function's least or most does not follow from those of its stacks, so this needs names, and whole
 * ranks. */
#pragma once

#include "profile/profile.h"

/* Names the profile and folds its tree, so it comes after all that needs the recorded stacks. */
void note_spreads(struct profile *profile);
