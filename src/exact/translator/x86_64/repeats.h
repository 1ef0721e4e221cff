/* Counts repeated string instructions as Callgrind does: once for each round, and once more for
 * finding the count at zero. The path counts one of those, and a counter of its own the rest. */
#pragma once

#include "exact/translator/blocks.h"
#include "exact/translator/x86_64/instrument.h"

void emit_repeated(const struct site *site, bool flags_are_live_after);

/* Counts the rounds that were done when a signal interrupted the instruction. */
void repeat_count_interrupted(struct thread *thread, const struct block *block, unsigned index);
