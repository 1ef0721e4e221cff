#include "perf/arch/registers.h"

static const uint8_t perf_numbers[UNWIND_REGISTER_COUNT] = {
    [UNWIND_RAX] = PERF_REG_X86_AX,  [UNWIND_RDX] = PERF_REG_X86_DX,
    [UNWIND_RCX] = PERF_REG_X86_CX,  [UNWIND_RBX] = PERF_REG_X86_BX,
    [UNWIND_RSI] = PERF_REG_X86_SI,  [UNWIND_RDI] = PERF_REG_X86_DI,
    [UNWIND_RBP] = PERF_REG_X86_BP,  [UNWIND_RSP] = PERF_REG_X86_SP,
    [UNWIND_R8] = PERF_REG_X86_R8,   [UNWIND_R9] = PERF_REG_X86_R9,
    [UNWIND_R10] = PERF_REG_X86_R10, [UNWIND_R11] = PERF_REG_X86_R11,
    [UNWIND_R12] = PERF_REG_X86_R12, [UNWIND_R13] = PERF_REG_X86_R13,
    [UNWIND_R14] = PERF_REG_X86_R14, [UNWIND_R15] = PERF_REG_X86_R15,
    [UNWIND_RIP] = PERF_REG_X86_IP,
};

bool perf_registers_decode(uint64_t mask, struct byte_span values,
                           struct unwind_registers *registers)
{
    *registers = (struct unwind_registers){0};
    for (unsigned number = 0; number < UNWIND_REGISTER_COUNT; number++) {
        uint64_t bit = UINT64_C(1) << perf_numbers[number];
        struct byte_reader reader = bytes_reader(values.data, values.size);
        bytes_take(&reader, sizeof(uint64_t) * (size_t)__builtin_popcountll(mask & (bit - 1)));
        registers->value[number] = bytes_fixed(&reader, sizeof(uint64_t));
        if (mask & bit && !reader.failed)
            registers->known |= 1U << number;
    }
    return unwind_register_is_known(registers, UNWIND_PC) &&
           unwind_register_is_known(registers, UNWIND_SP);
}
