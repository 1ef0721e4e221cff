/* Decodes by remembering what Zydis said. A million instructions have only some thousands of forms,
 * and asking Zydis would be half the cost of translating them. */
#pragma once

#include "exact/translator/x86_64/decoder.h"

/* Reads no further than `limit`. Needs the translator lock, and library_calls_end afterwards. */
void decode(uint64_t address, uint64_t limit, struct instruction *instruction);
