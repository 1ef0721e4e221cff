#include "symbols/instruction.h"

#include <Zydis/Zydis.h>
#include <glib.h>

#include "symbols/x86_64/forms.h"
#include "symbols/x86_64/operands.h"

static uint64_t read_field(const uint8_t *bytes, unsigned size, bool is_signed)
{
    uint64_t value = size > 0 && is_signed && (bytes[size - 1] & 0x80) ? UINT64_MAX : 0;
    while (size > 0)
        value = value << 8 | bytes[--size];
    return value;
}

static void read_fields(struct instruction *instruction, struct form form)
{
    uint64_t next = instruction->address + form.size;
    unsigned size = (1U << form.constant_order) / 2;
    uint64_t constant = read_field(instruction->bytes + form.size - size, size, form.is_signed);
    bool has_displacement = form.size >= form.head_size + sizeof(int32_t) + size;
    if (form.is_relative && !has_displacement) {
        instruction->target = next + constant;
        return;
    }
    instruction->immediate = constant;
    if (form.is_relative)
        instruction->data =
            next + read_field(instruction->bytes + form.head_size, sizeof(int32_t), true);
}

bool instruction_read(struct code_reader *reader, struct instruction *instruction)
{
    if (reader->code.size == 0)
        return false;
    *instruction = (struct instruction){
        .address = reader->address, .bytes = reader->code.data, .size = 1, .flow = FLOW_TRAP};
    struct form form = form_of(reader->code);
    if (form.size > 0) {
        instruction->size = form.size;
        instruction->flow = form.flow;
        read_fields(instruction, form);
    }
    reader->address += instruction->size;
    reader->code.data += instruction->size;
    reader->code.size -= instruction->size;
    return true;
}

bool instruction_operands(const struct instruction *instruction, struct operands *operands)
{
    ZydisDecoder decoder = new_decoder();
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, instruction->bytes, instruction->size,
                                               &operands->decoded, operands->all));
}

void instruction_format(const struct instruction *instruction, char text[INSTRUCTION_TEXT_SIZE])
{
    static const ZydisFormatterProperty unpadded[] = {
        ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING};
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t property = 0; property < G_N_ELEMENTS(unpadded); property++)
        ZydisFormatterSetProperty(&formatter, unpadded[property], 0);
    struct operands operands;
    if (!instruction_operands(instruction, &operands) ||
        !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
            &formatter, &operands.decoded, operands.all, operands.decoded.operand_count_visible,
            text, INSTRUCTION_TEXT_SIZE, instruction->address, NULL)))
        g_snprintf(text, INSTRUCTION_TEXT_SIZE, "db 0x%02x", instruction->bytes[0]);
}
