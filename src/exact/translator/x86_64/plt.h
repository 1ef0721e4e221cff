/* The stubs through which a program calls a shared library. They are folded into the call: the
 * profile has an edge straight to the function, and the stub's instructions at the call site. */
#pragma once

#include "exact/program/modules.h"
#include "exact/translator/x86_64/decoder.h"

enum {
    STUB_LENGTH_LIMIT = 2
};

/* Returns how many instructions the stub at `address` has, or 0 if there is none. The last is its
 * jump. */
unsigned plt_decode_stub(const struct module *module, uint64_t address,
                         struct instruction stub[STUB_LENGTH_LIMIT]);

/* If the thread's pc is the half of a stub that asks the dynamic linker for a function, does what
 * that would, and returns the number of instructions. Otherwise returns 0. */
unsigned plt_run_lazy_stub(const struct module *module, struct registers *registers);
