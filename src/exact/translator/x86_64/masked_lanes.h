/* Counts the floating-point operations that an AVX-512 mask leaves out, which are no Flops. */
#pragma once

#include "exact/translator/x86_64/instrument.h"

/* For an instruction with a `mask_register`. Its block must not be copied into a trace, where the
 * top frame is not always its own. */
void emit_masked_count(const struct site *site);
