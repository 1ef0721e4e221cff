/* The registers in a sample. */
#pragma once

#include <asm/perf_regs.h>

#include "base/bytes.h"
#include "unwind/arch/registers.h"

/* For sample_regs_user: the general registers and the pc. */
#define PERF_UNWIND_REGISTERS                                                                      \
    (((UINT64_C(2) << PERF_REG_X86_IP) - 1) | UINT64_C(0xff) << PERF_REG_X86_R8)

/* `values` has a word for each bit of `mask`. Returns whether the pc and the sp are among them. */
bool perf_registers_decode(uint64_t mask, struct byte_span values,
                           struct unwind_registers *registers);
