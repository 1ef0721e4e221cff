#include "exact/translator/x86_64/forms.h"

#include <string.h>

#include "base/checksum.h"
#include "exact/runtime/failure.h"

enum {
    IS_FORM = 1 << 15,
    TABLE_LIMIT = IS_FORM,
    FORM_LIMIT = IS_FORM,
};

/* A tree over the bytes of a head. Each entry is 0, the next byte's table, or IS_FORM and a form.
 * Heads that differ only in their registers mostly share a form, so the forms stay in the cache. */
static uint16_t tables[TABLE_LIMIT][256];
static unsigned table_count = 1;
static struct form forms[FORM_LIMIT];
static unsigned form_count;
static struct id_map form_of_checksum;

static unsigned intern_form(const struct form *form)
{
    for (uint64_t key = checksum(form, sizeof *form);; key++) {
        uint32_t id = must_intern(&form_of_checksum, key, form_count);
        if (id == form_count)
            memcpy(&forms[form_count++], form, sizeof *form);
        /* NOLINTNEXTLINE(*-memory-comparison,cert-*): stray padding would only cost an entry. */
        if (memcmp(&forms[id], form, sizeof *form) == 0)
            return id;
    }
}

static void remember(const uint8_t *head, const struct form *form)
{
    if (form->head_size == 0 || table_count + form->head_size > TABLE_LIMIT ||
        form_count == FORM_LIMIT)
        return;
    uint16_t *entry = &tables[0][head[0]];
    for (unsigned index = 1; index < form->head_size; index++) {
        if (*entry == 0)
            *entry = table_count++;
        entry = &tables[*entry][head[index]];
    }
    *entry = IS_FORM | intern_form(form);
}

static const struct form *find_form(uint64_t address, struct form *spare)
{
    const uint8_t *byte = (const uint8_t *)address;
    unsigned entry = tables[0][*byte];
    while (entry != 0 && entry < IS_FORM)
        entry = tables[entry][*++byte];
    if (entry != 0)
        return &forms[entry - IS_FORM];
    decode_form(address, address + LONGEST_INSTRUCTION, spare);
    remember((const uint8_t *)address, spare);
    return spare;
}

static int64_t read_field(const struct instruction *instruction, struct field field)
{
    const uint8_t *bytes = instruction_bytes(instruction) + field.offset;
    int64_t value = field.size > 0 && (bytes[field.size - 1] & 0x80) ? -1 : 0;
    for (unsigned index = field.size; index-- > 0;)
        value = (int64_t)((uint64_t)value << 8 | bytes[index]);
    return value;
}

void decode(uint64_t address, uint64_t limit, struct instruction *instruction)
{
    struct form spare;
    const struct form *form = &spare;
    if (limit - address >= LONGEST_INSTRUCTION)
        form = find_form(address, &spare);
    else
        decode_form(address, limit, &spare);

    *instruction = form->instruction;
    instruction->address = address;
    if (form->is_relative) {
        instruction->target =
            instruction_end(instruction) + read_field(instruction, form->immediate);
    } else if (instruction->relative_modrm) {
        uint64_t target =
            instruction_end(instruction) + read_field(instruction, form->displacement);
        instruction->target = form->has_short_address ? (uint32_t)target : target;
    } else if (form->stack_factor != 0) {
        int64_t change = form->stack_factor * read_field(instruction, form->immediate);
        instruction->stack_change = (int32_t)change;
        instruction->disturbs_stack = change != (int16_t)change;
    } else if (instruction->kind == INSTRUCTION_RETURN) {
        instruction->target = (uint16_t)read_field(instruction, form->immediate);
    } else if (instruction->source.kind == OPERAND_MEMORY) {
        instruction->source.displacement = read_field(instruction, form->displacement);
    }
}
