/* Branch prediction. A path says how each of its branches went, so predictors are updated where the
 * path is counted, with each outcome a constant. */
#pragma once

#include "exact/simulation/x86_64/effects.h"

void branches_init(void);

/* Call it for every instruction of a block, in order. */
void note_branch(const struct site *site, const struct effects *effects);

/* The tool's `instrument_path` and `path_taken` hooks. */
void emit_predictions(struct emitter *out, const struct path *path);
void simulate_predictions(struct thread *thread, const struct path *path);
