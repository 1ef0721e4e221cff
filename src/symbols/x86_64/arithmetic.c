/* Counts what Intel's FP_ARITH_INST_RETIRED events do, and the same operations of the x87. */
#include "symbols/arithmetic.h"

#include <glib.h>
#include <string.h>

#include "symbols/x86_64/operands.h"

struct operation {
    uint8_t per_lane;
    uint8_t lane_bits; /* 0 for a scalar. */
};

static const char *const plain_stems[] = {"add",   "sub",    "mul",     "div",     "sqrt", "min",
                                          "max",   "addsub", "hadd",    "hsub",    "rcp",  "rsqrt",
                                          "rcp14", "rcp28",  "rsqrt14", "rsqrt28", NULL};
static const char *const fused_stems[] = {"fmadd",    "fmsub",    "fnmadd", "fnmsub",
                                          "fmaddsub", "fmsubadd", "dp",     NULL};
static const char *const x87_names[] = {
    "fadd",  "faddp", "fiadd", "fsub",  "fsubp", "fisub", "fsubr",  "fsubrp", "fisubr", "fmul",
    "fmulp", "fimul", "fdiv",  "fdivp", "fidiv", "fdivr", "fdivrp", "fidivr", "fsqrt",  NULL};

/* A name is an optional "v", a stem, and p (packed) or s (scalar) with h, s or d for the width. */
static struct operation operation_named(const char *name)
{
    if (g_strv_contains(x87_names, name))
        return (struct operation){1, 0};
    name += name[0] == 'v';
    size_t length = strlen(name);
    if (length < 4 || !strchr("ps", name[length - 2]) || !strchr("hsd", name[length - 1]))
        return (struct operation){0, 0};
    uint8_t width = name[length - 1] == 'h' ? 16 : name[length - 1] == 's' ? 32 : 64;
    uint8_t lane_bits = name[length - 2] == 'p' ? width : 0;

    g_autofree char *stem = g_strndup(name, length - 2);
    if (g_strv_contains(plain_stems, stem))
        return (struct operation){1, lane_bits};
    stem[strcspn(stem, "123")] = '\0'; /* The order of an FMA's operands. */
    return (struct operation){g_strv_contains(fused_stems, stem) ? 2 : 0, lane_bits};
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

    struct arithmetic arithmetic = {0};
    struct operands operands;
    if (!instruction_operands(instruction, &operands))
        return arithmetic;
    struct operation operation = operations[operands.decoded.mnemonic];
    arithmetic.operations = operation.per_lane;
    arithmetic.does_nothing = operands.decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
    if (operation.per_lane && operation.lane_bits) {
        /* SSE has no field for its length. */
        arithmetic.vector_bits = MAX(operands.decoded.avx.vector_length, 128);
        arithmetic.operations *= arithmetic.vector_bits / operation.lane_bits;
    }
    for (unsigned index = 0; index < operands.decoded.operand_count; index++) {
        arithmetic.writes_memory |= operands.all[index].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                                    operands.all[index].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    }
    return arithmetic;
}
