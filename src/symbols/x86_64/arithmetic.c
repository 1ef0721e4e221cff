#include "symbols/arithmetic.h"

#include <glib.h>
#include <string.h>

#include "base/x86_64/operations.h"
#include "symbols/x86_64/operands.h"

static void *classify_mnemonics(void *table)
{
    struct operation *operations = table;
    for (int mnemonic = 0; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++)
        operations[mnemonic] = operation_named(ZydisMnemonicGetString(mnemonic));
    return table;
}

struct arithmetic instruction_arithmetic(const struct instruction *instruction)
{
    static struct operation table[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    static GOnce once = G_ONCE_INIT;
    const struct operation *operations = g_once(&once, classify_mnemonics, table);

    struct arithmetic arithmetic = {0};
    struct operands operands;
    if (!instruction_operands(instruction, &operands))
        return arithmetic;
    struct operations done =
        operations_of(operations[operands.decoded.mnemonic], operands.decoded.avx.vector_length);
    arithmetic.operations = done.count;
    arithmetic.vector_bits = done.vector_bits;
    arithmetic.lane_bits = operations[operands.decoded.mnemonic].lane_bits;
    arithmetic.does_nothing = operands.decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
    for (unsigned index = 0; index < operands.decoded.operand_count; index++) {
        arithmetic.writes_memory |= operands.all[index].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                                    operands.all[index].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    }
    arithmetic.bypasses_caches = arithmetic.writes_memory &&
                                 strstr(ZydisMnemonicGetString(operands.decoded.mnemonic), "movnt");
    return arithmetic;
}
