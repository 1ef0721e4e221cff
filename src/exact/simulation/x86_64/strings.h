/* Repeated string instructions. As in Callgrind, each round makes its own accesses and a branch.
 * They are simulated afterwards, when it is known how many rounds ran. */
#pragma once

#include "exact/runtime/tool.h"
#include "exact/simulation/x86_64/effects.h"

void emit_string_start(const struct site *site, const struct effects *effects);

/* The tool's `repeated` hook. */
void simulate_string(struct thread *thread, uint64_t rounds, enum repeat_outcome outcome);
