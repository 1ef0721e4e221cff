#include "exact/translator/x86_64/decoder.h"

#include "base/x86_64/operations.h"
#include "exact/runtime/x86_64/processor.h"

static const ZydisDecoder *the_decoder(void)
{
    static ZydisDecoder decoder;
    static bool is_ready;
    library_calls_begin();
    if (!is_ready)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    is_ready = true;
    return &decoder;
}

/* A shift by zero, or a string instruction repeated zero times, leaves the flags as they were. */
static void describe_flags(const ZydisDecodedInstruction *details, struct instruction *instruction)
{
    const ZydisAccessedFlags *flags = details->cpu_flags;
    ZydisInstructionCategory category = details->meta.category;
    if (category == ZYDIS_CATEGORY_INTERRUPT)
        instruction->flags_read = STATUS_FLAGS;
    else if (flags)
        instruction->flags_read = flags->tested & STATUS_FLAGS;
    if (flags && category != ZYDIS_CATEGORY_SHIFT && category != ZYDIS_CATEGORY_ROTATE &&
        category != ZYDIS_CATEGORY_STRINGOP) {
        instruction->flags_overwritten =
            (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & STATUS_FLAGS;
    }
}

/* Without its displacement. */
static struct operand modrm_operand(const ZydisDecodedInstruction *details,
                                    const struct instruction *instruction)
{
    const ZydisDecodedInstructionRaw *raw = &details->raw;
    unsigned high_base = instruction->extends_base ? R8 : 0;
    if (raw->modrm.mod == 3)
        return in_register(high_base | raw->modrm.rm);
    struct operand operand = at(high_base | raw->modrm.rm, 0);
    operand.segment = details->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS ? SEGMENT_FS : SEGMENT_NONE;
    operand.has_short_address = details->address_width == 32;
    if (details->attributes & ZYDIS_ATTRIB_HAS_SIB) {
        unsigned index = (instruction->extends_index ? R8 : 0) | raw->sib.index;
        bool has_base = raw->modrm.mod != 0 || raw->sib.base != RBP;
        operand.base = has_base ? high_base | raw->sib.base : NO_REGISTER;
        operand.index = index == RSP ? NO_REGISTER : index;
        operand.scale_shift = raw->sib.scale;
    }
    return operand;
}

static bool switches_stack(const ZydisDecodedInstruction *details, bool extends_reg,
                           bool extends_base)
{
    unsigned reg = (extends_reg ? R8 : 0) | details->raw.modrm.reg;
    unsigned rm = (extends_base ? R8 : 0) | details->raw.modrm.rm;
    bool is_register = details->raw.modrm.mod == 3;
    if (details->mnemonic == ZYDIS_MNEMONIC_XCHG)
        return (details->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
               (reg == RSP || (is_register && rm == RSP));
    if (details->mnemonic != ZYDIS_MNEMONIC_MOV)
        return false;
    if (details->opcode == 0x8b)
        return reg == RSP && !(is_register && rm == RBP);
    return details->opcode == 0x89 && is_register && rm == RSP && reg != RBP;
}

static bool is_rsp(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && enclosing_gpr(operand->reg.value) == RSP;
}

static void describe_stack_use(const struct full_instruction *full, struct form *form)
{
    const ZydisDecodedOperand *operands = full->operands;
    ZydisMnemonic mnemonic =
        full->details.operand_width == 64 ? full->details.mnemonic : ZYDIS_MNEMONIC_INVALID;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        form->instruction.stack_change = -(int)sizeof(uint64_t);
    } else if (mnemonic == ZYDIS_MNEMONIC_POP && operands->type == ZYDIS_OPERAND_TYPE_REGISTER &&
               !is_rsp(operands)) {
        form->instruction.stack_change = sizeof(uint64_t);
    } else if ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) &&
               is_rsp(operands) && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        form->stack_factor = mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1;
    } else {
        for (unsigned index = 0; index < full->details.operand_count; index++) {
            form->instruction.disturbs_stack |=
                (operands[index].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
                (operands[index].type == ZYDIS_OPERAND_TYPE_MEMORY || is_rsp(&operands[index]));
        }
    }
}

/* %gs belongs to the engine. */
static bool uses_gs(const ZydisDecodedInstruction *details)
{
    enum {
        GS_FIELD = 5
    };
    switch (details->mnemonic) {
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
    case ZYDIS_MNEMONIC_LGS:
        return true;
    case ZYDIS_MNEMONIC_MOV:
        if (details->opcode == 0x8e && details->raw.modrm.reg == GS_FIELD)
            return true;
        break;
    case ZYDIS_MNEMONIC_POP:
        if (details->opcode == 0xa9)
            return true;
        break;
    default:
        break;
    }
    return details->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS;
}

static enum instruction_kind string_kind(const ZydisDecodedInstruction *details)
{
    if (!(details->attributes &
          (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)))
        return INSTRUCTION_PLAIN;
    bool compares = details->attributes & ZYDIS_ATTRIB_ACCEPTS_REPE;
    return compares || details->address_width != 64 ? INSTRUCTION_REPEATED_IRREGULARLY
                                                    : INSTRUCTION_REPEATED;
}

static enum instruction_kind classify(const ZydisDecodedInstruction *details)
{
    enum {
        OLD_SYSTEM_CALL = 0x80
    };
    bool is_direct = details->raw.imm[0].is_relative;
    if (details->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || uses_gs(details))
        return INSTRUCTION_UNSUPPORTED;
    switch (details->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? INSTRUCTION_JUMP : INSTRUCTION_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? INSTRUCTION_CALL : INSTRUCTION_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_RET:
        return INSTRUCTION_RETURN;
    case ZYDIS_MNEMONIC_SYSCALL:
        return INSTRUCTION_SYSTEM_CALL;
    case ZYDIS_MNEMONIC_XBEGIN:
        return INSTRUCTION_TRANSACTION;
    case ZYDIS_MNEMONIC_JRCXZ:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
        return INSTRUCTION_COUNTED_BRANCH;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return INSTRUCTION_DEAD_END;
    case ZYDIS_MNEMONIC_INT:
        return details->raw.imm[0].value.u == OLD_SYSTEM_CALL ? INSTRUCTION_UNSUPPORTED
                                                              : INSTRUCTION_PLAIN;
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_UIRET:
    case ZYDIS_MNEMONIC_SYSENTER:
        return INSTRUCTION_UNSUPPORTED;
    default:
        if (details->meta.category == ZYDIS_CATEGORY_STRINGOP)
            return string_kind(details);
        return is_direct ? INSTRUCTION_BRANCH : INSTRUCTION_PLAIN;
    }
}

static struct field field_of(uint8_t offset, uint8_t bits)
{
    return (struct field){offset, bits / 8};
}

static void describe_form(const ZydisDecodedInstruction *details,
                          const ZydisDecoderContext *context, struct form *form)
{
    const ZydisDecodedInstructionRaw *raw = &details->raw;
    struct instruction *instruction = &form->instruction;
    instruction->kind = classify(details);
    instruction->length = details->length;
    instruction->condition = instruction->kind == INSTRUCTION_BRANCH ? details->opcode & 0xf : 0;
    instruction->extends_index = context->vector_unified.X;
    instruction->extends_base = context->vector_unified.B;
    instruction->switches_stack =
        switches_stack(details, context->vector_unified.R, context->vector_unified.B);
    struct operation operation = operation_named(ZydisMnemonicGetString(details->mnemonic));
    struct operations operations = operations_of(operation, details->avx.vector_length);
    instruction->flops_per_lane = operation.per_lane;
    if (operations.count > 0 && details->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        instruction->mask_register = raw->evex.aaa;
    instruction->flops = operations.count;
    instruction->is_vector = operations.vector_bits > 0;
    describe_flags(details, instruction);
    if (raw->disp.size == 32 && (details->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
        raw->modrm.mod == 0 && raw->modrm.rm == RBP)
        instruction->relative_modrm = raw->modrm.offset;
    if (instruction->kind == INSTRUCTION_INDIRECT_JUMP ||
        instruction->kind == INSTRUCTION_INDIRECT_CALL)
        instruction->source = modrm_operand(details, instruction);

    form->has_short_address = details->address_width == 32;
    form->is_relative = raw->imm[0].is_relative;
    form->displacement = field_of(raw->disp.offset, raw->disp.size);
    form->immediate = field_of(raw->imm[0].offset, raw->imm[0].size);
    form->head_size = raw->disp.size     ? raw->disp.offset
                      : raw->imm[0].size ? raw->imm[0].offset
                                         : details->length;
    /* This SIB byte changes nothing that is noted here, and would multiply the number of heads. */
    if (instruction->kind == INSTRUCTION_PLAIN && (details->attributes & ZYDIS_ATTRIB_HAS_SIB) &&
        raw->modrm.mod != 0 && details->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        form->head_size = raw->sib.offset;
    /* In these, a later byte says what the instruction is. */
    if (details->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW ||
        details->mnemonic == ZYDIS_MNEMONIC_INT)
        form->head_size = details->length;
}

void decode_form(uint64_t address, uint64_t limit, struct form *form)
{
    ZydisDecoderContext context;
    struct full_instruction full;
    ZyanStatus status = ZydisDecoderDecodeInstruction(
        the_decoder(), &context, (const void *)address, limit - address, &full.details);
    *form = (struct form){0};
    if (!ZYAN_SUCCESS(status)) {
        /* Zydis refuses NULL. */
        bool is_cut_short = status == ZYDIS_STATUS_NO_MORE_DATA || address == 0;
        form->instruction.kind = is_cut_short ? INSTRUCTION_CUT_SHORT : INSTRUCTION_UNDEFINED;
        return;
    }
    ZydisDecoderDecodeOperands(the_decoder(), &context, &full.details, full.operands,
                               full.details.operand_count);
    describe_form(&full.details, &context, form);
    if (form->instruction.kind < INSTRUCTION_DEAD_END)
        describe_stack_use(&full, form);
}

void decode_fully(const struct instruction *instruction, struct full_instruction *full)
{
    ZydisDecoderDecodeFull(the_decoder(), instruction_bytes(instruction), instruction->length,
                           &full->details, full->operands);
}

enum gpr enclosing_gpr(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    bool is_general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return is_general ? (enum gpr)(whole - ZYDIS_REGISTER_RAX) : NO_REGISTER;
}

unsigned registers_used(const struct full_instruction *full)
{
    unsigned used = 0;
    for (unsigned index = 0; index < full->details.operand_count; index++) {
        const ZydisDecodedOperand *operand = &full->operands[index];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            used |= 1U << enclosing_gpr(operand->reg.value);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            used |=
                1U << enclosing_gpr(operand->mem.base) | 1U << enclosing_gpr(operand->mem.index);
    }
    return used & ~(1U << NO_REGISTER);
}

bool may_change_code(const struct instruction *instruction)
{
    struct full_instruction full;
    decode_fully(instruction, &full);
    for (unsigned index = 0; index < full.details.operand_count; index++) {
        const ZydisDecodedOperand *operand = &full.operands[index];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base != ZYDIS_REGISTER_RSP &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            return true;
    }
    return false;
}
