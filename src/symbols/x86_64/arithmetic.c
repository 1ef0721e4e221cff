#include "symbols/arithmetic.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

#include "base/x86_64/operations.h"
#include "symbols/x86_64/forms.h"
#include "symbols/x86_64/operands.h"

enum {
    VECTOR_UNIT = 128,
    MNEMONIC_BITS = 12,
};

/* Like its form, this follows from an instruction's head, so Zydis is asked about each once. */
struct effect {
    uint64_t head : 48;
    uint64_t mnemonic : MNEMONIC_BITS;
    uint64_t vector_units : 3;
    uint64_t writes_memory : 1;
};

G_STATIC_ASSERT(ZYDIS_MNEMONIC_MAX_VALUE < 1 << MNEMONIC_BITS);

static struct effect effect_of(const struct instruction *instruction)
{
    static _Atomic struct effect slots[FORM_SLOT_COUNT];
    uint64_t head = form_of((struct byte_span){instruction->bytes, instruction->size}).head;
    struct effect effect = slots[form_slot(head)];
    if (head != 0 && effect.head == head)
        return effect;
    struct operands operands;
    if (!instruction_operands(instruction, &operands))
        return (struct effect){.mnemonic = ZYDIS_MNEMONIC_INVALID};
    effect = (struct effect){head, operands.decoded.mnemonic,
                             operands.decoded.avx.vector_length / VECTOR_UNIT, false};
    for (unsigned index = 0; index < operands.decoded.operand_count; index++) {
        effect.writes_memory |= operands.all[index].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                                operands.all[index].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    }
    slots[form_slot(head)] = effect;
    return effect;
}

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

    struct effect effect = effect_of(instruction);
    struct operation operation = operations[effect.mnemonic];
    struct operations done = operations_of(operation, effect.vector_units * VECTOR_UNIT);
    return (struct arithmetic){.operations = done.count,
                               .vector_bits = done.vector_bits,
                               .lane_bits = operation.lane_bits,
                               .writes_memory = effect.writes_memory,
                               .bypasses_caches =
                                   effect.writes_memory &&
                                   strstr(ZydisMnemonicGetString(effect.mnemonic), "movnt"),
                               .does_nothing = effect.mnemonic == ZYDIS_MNEMONIC_NOP};
}
