/* What the rules read out of machine code. `function` holds one whole extent. */
#pragma once

#include "profile/naming/code.h"

/* Finds the second floating-point argument of the call that covers `call_address`, if it is the
 * same constant on every path to the call. */
bool find_constant_exponent(const struct profile *profile, const struct code_extent *function,
                            uint64_t call_address, bool is_single_precision, double *exponent);

/* Whether it fetches every variable from its stack frame while registers lie unused. */
bool looks_unoptimised(const struct profile *profile, const struct code_extent *function);
