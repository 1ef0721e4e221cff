#include "symbols/instruction.h"

#include <Zydis/Zydis.h>
#include <glib.h>

#include "symbols/x86_64/operands.h"

static ZydisDecoder new_decoder(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return FLOW_CALL;
    case ZYDIS_CATEGORY_COND_BR:
        return FLOW_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return decoded->mnemonic == ZYDIS_MNEMONIC_JMP ? FLOW_JUMP : FLOW_NEXT;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURN;
    default:
        return decoded->mnemonic == ZYDIS_MNEMONIC_UD2 || decoded->mnemonic == ZYDIS_MNEMONIC_HLT ||
                       decoded->mnemonic == ZYDIS_MNEMONIC_INT3
                   ? FLOW_TRAP
                   : FLOW_NEXT;
    }
}

bool instruction_read(struct code_reader *reader, struct instruction *instruction)
{
    if (reader->code.size == 0)
        return false;
    *instruction = (struct instruction){
        .address = reader->address, .bytes = reader->code.data, .size = 1, .flow = FLOW_TRAP};
    ZydisDecoder decoder = new_decoder();
    ZydisDecodedInstruction decoded;
    if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, reader->code.data,
                                                   reader->code.size, &decoded))) {
        uint64_t next = reader->address + decoded.length;
        instruction->size = decoded.length;
        instruction->flow = flow_of(&decoded);
        if (decoded.raw.imm[0].is_relative)
            instruction->target = next + (uint64_t)decoded.raw.imm[0].value.s;
        else
            instruction->immediate = decoded.raw.imm[0].value.u;
        if (!instruction->target && (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE))
            instruction->data = next + (uint64_t)decoded.raw.disp.value;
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
