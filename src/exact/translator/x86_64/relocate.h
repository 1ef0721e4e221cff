/* Copies an instruction to another address, where a RIP-relative operand must be rewritten to
 * mean what it did. No prefix changes, so this holds for legacy, VEX, XOP and EVEX forms alike. */
#pragma once

#include "exact/translator/x86_64/decoder.h"

/* With `is_far`, treats every operand as out of reach. Returns one bit for each register that is
 * spilled while the instruction itself runs. */
unsigned emit_relocated(struct emitter *out, const struct instruction *instruction, bool is_far);

/* Loads where an indirect jump or call goes. */
void emit_load_target(struct emitter *out, enum gpr destination,
                      const struct instruction *instruction, bool is_far);
