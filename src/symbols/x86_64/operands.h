/* All that Zydis knows about an instruction, for code that is particular to this processor. */
#pragma once

#include <Zydis/Zydis.h>

#include "symbols/instruction.h"

struct operands {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand all[ZYDIS_MAX_OPERAND_COUNT];
};

/* Returns false for a byte that is no instruction. */
bool instruction_operands(const struct instruction *instruction, struct operands *operands);

static inline ZydisDecoder new_decoder(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}
