/* Finds the part that a compiler split off from a function, with no need for symbols. */
#pragma once

#include "unwind/unwind.h"

/* Empty if there is none. The unwinder must have just walked a stack of the same target. */
struct code_range unwind_cold_part(struct unwinder *unwinder, const struct unwind_module *module,
                                   struct code_range function);
