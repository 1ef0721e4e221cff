#include "analysis/advice/machine_code.h"
#include "symbols/x86_64/operands.h"

enum {
    LEAST_INSTRUCTIONS = 10,
    PROLOGUE_LENGTH = 3,
};

/* Without optimisation, GCC and clang reload a variable in about every fourth instruction. */
static const double least_reload_share = 0.12;
static const double most_spare_register_share = 0.08;

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister wanted)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == wanted;
}

static bool reloads_variable(const struct operands *operands)
{
    const ZydisDecodedOperand *to = &operands->all[0], *from = &operands->all[1];
    return operands->decoded.operand_count_visible == 2 &&
           operands->decoded.meta.category == ZYDIS_CATEGORY_DATAXFER &&
           to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->size <= 64 &&
           ZydisRegisterGetClass(to->reg.value) != ZYDIS_REGCLASS_XMM &&
           from->type == ZYDIS_OPERAND_TYPE_MEMORY && from->mem.base == ZYDIS_REGISTER_RBP &&
           from->mem.index == ZYDIS_REGISTER_NONE;
}

/* Those from the tenth on pass no arguments, so only a register allocator has use for them. */
static bool uses_spare_register(const struct operands *operands)
{
    for (unsigned index = 0; index < operands->decoded.operand_count_visible; index++) {
        const ZydisDecodedOperand *operand = &operands->all[index];
        ZydisRegister used = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.value
                             : operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? operand->mem.base
                                                                          : ZYDIS_REGISTER_NONE;
        if (ZydisRegisterGetId(
                ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, used)) >= 10)
            return true;
    }
    return false;
}

bool looks_unoptimised(const struct profile *profile, const struct code_extent *function)
{
    struct code_reader reader = {profile_extent_code(profile, function), function->start};
    unsigned count = 0, reloads = 0, spare_uses = 0;
    bool has_frame_pointer = false;
    struct operands operands;
    for (struct instruction next;
         instruction_read(&reader, &next) && instruction_operands(&next, &operands); count++) {
        has_frame_pointer |= operands.decoded.mnemonic == ZYDIS_MNEMONIC_MOV &&
                             is_register(&operands.all[0], ZYDIS_REGISTER_RBP) &&
                             is_register(&operands.all[1], ZYDIS_REGISTER_RSP);
        if (count >= PROLOGUE_LENGTH && !has_frame_pointer)
            return false;
        reloads += reloads_variable(&operands);
        spare_uses += uses_spare_register(&operands);
    }
    return count >= LEAST_INSTRUCTIONS && reloads >= least_reload_share * count &&
           spare_uses <= most_spare_register_share * count;
}
