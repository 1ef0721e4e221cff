#include "exact/x86_64/forms.h"

#include <string.h>

#include "exact/runtime/failure.h"

enum {
    LONGEST_HEAD = 7,
    FORM_LIMIT = 1 << 16,
};

static struct form forms[FORM_LIMIT];
static struct id_map form_of_head;
/* By an instruction's first two bytes: one bit for each size of head that is known to start so. */
static uint8_t head_sizes[1 << 16];

static uint64_t head_key(uint64_t bytes, unsigned size)
{
    return bytes << (64 - 8 * size) | size;
}

static const struct form *find_form(uint64_t address, struct form *spare)
{
    uint64_t bytes;
    memcpy(&bytes, (const void *)address, sizeof bytes);
    for (unsigned sizes = head_sizes[(uint16_t)bytes]; sizes; sizes &= sizes - 1) {
        uint32_t id = id_map_find(&form_of_head, head_key(bytes, (unsigned)__builtin_ctz(sizes)));
        if (id != NO_ID)
            return &forms[id];
    }
    decode_form(address, address + LONGEST_INSTRUCTION, spare);
    unsigned size = spare->head_size;
    if (size > 0 && size <= LONGEST_HEAD && form_of_head.count < FORM_LIMIT) {
        forms[must_intern(&form_of_head, head_key(bytes, size), form_of_head.count)] = *spare;
        head_sizes[(uint16_t)bytes] |= 1U << size;
    }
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
    } else if (instruction->kind == INSTRUCTION_RETURN) {
        instruction->target = (uint16_t)read_field(instruction, form->immediate);
    } else if (instruction->source.kind == OPERAND_MEMORY) {
        instruction->source.displacement = read_field(instruction, form->displacement);
    }
}
