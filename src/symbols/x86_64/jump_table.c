#include "symbols/jump_table.h"

#include <string.h>

#include "symbols/x86_64/operands.h"

enum {
    REACH = 12, /* Instructions from the check of the index to the jump. */
    MOST_CASES = 4096,
    LONGEST_SEARCH = 4096, /* For the table's address, which may be loaded before a loop. */
};

static uint64_t address_in(const struct instruction *code, uint32_t user, ZydisRegister base)
{
    struct operands operands;
    for (uint32_t id = user; id-- > 0 && user - id < LONGEST_SEARCH;) {
        if (code[id].data && instruction_operands(&code[id], &operands) &&
            operands.decoded.mnemonic == ZYDIS_MNEMONIC_LEA && operands.all[0].reg.value == base)
            return code[id].data;
    }
    return 0;
}

/* Position-independent code has offsets from the table's start, and other code whole addresses. */
static void read_lookup(const struct instruction *code, uint32_t id,
                        const struct operands *operands, struct jump_table *table)
{
    const ZydisDecodedOperand *entry =
        &operands->all[operands->decoded.mnemonic != ZYDIS_MNEMONIC_JMP];
    if (entry->type != ZYDIS_OPERAND_TYPE_MEMORY || entry->mem.scale != entry->size / 8)
        return;
    table->entry_size = entry->mem.scale;
    if (operands->decoded.mnemonic == ZYDIS_MNEMONIC_MOVSXD && entry->mem.disp.value == 0)
        table->address = address_in(code, id, entry->mem.base);
    else if (entry->mem.scale == sizeof(uint64_t) && entry->mem.base == ZYDIS_REGISTER_NONE)
        table->address = (uint64_t)entry->mem.disp.value;
}

bool find_jump_table(const struct instruction *code, uint32_t jump, struct jump_table *table)
{
    *table = (struct jump_table){0};
    bool is_checked = false;
    struct operands operands;
    for (uint32_t id = jump + 1;
         id-- > 0 && jump - id < REACH && instruction_operands(&code[id], &operands);) {
        ZydisMnemonic mnemonic = operands.decoded.mnemonic;
        if (!table->address)
            read_lookup(code, id, &operands, table);
        is_checked |= mnemonic == ZYDIS_MNEMONIC_JNBE;
        if ((is_checked && mnemonic == ZYDIS_MNEMONIC_CMP) ||
            (table->address && mnemonic == ZYDIS_MNEMONIC_AND)) {
            table->count = (uint32_t)code[id].immediate + 1;
            return table->address && code[id].immediate > 0 && code[id].immediate < MOST_CASES;
        }
    }
    return false;
}

uint64_t jump_table_target(const struct jump_table *table, const uint8_t *entries, uint32_t index)
{
    int32_t offset;
    uint64_t address;
    if (table->entry_size == sizeof address) {
        memcpy(&address, entries + index * sizeof address, sizeof address);
        return address;
    }
    memcpy(&offset, entries + index * sizeof offset, sizeof offset);
    return table->address + (uint64_t)offset;
}
