#include "analysis/loops/step.h"

#include <glib.h>
#include <string.h>

#include "support/prefixes.h"
#include "symbols/x86_64/operands.h"

enum {
    FIRST_GENERAL_REGISTER = RESULT_REGISTER,
    FIRST_MASK_REGISTER = 20,
    X87_REGISTER = 28, /* One for the whole stack. */
};

#define GENERAL(name)                                                                              \
    (1ULL << (FIRST_GENERAL_REGISTER + ZYDIS_REGISTER_##name - ZYDIS_REGISTER_RAX))

static const uint64_t kept_by_calls = 1ULL << STACK_REGISTER | GENERAL(RBX) | GENERAL(RBP) |
                                      GENERAL(R12) | GENERAL(R13) | GENERAL(R14) | GENERAL(R15);

static uint8_t register_number(ZydisRegister part)
{
    uint8_t id = (uint8_t)ZydisRegisterGetId(part);
    switch (ZydisRegisterGetClass(part)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        part = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
        return part == ZYDIS_REGISTER_RSP ? STACK_REGISTER
                                          : FIRST_GENERAL_REGISTER + part - ZYDIS_REGISTER_RAX;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return FIRST_FLOAT_REGISTER + id;
    case ZYDIS_REGCLASS_MASK:
        return FIRST_MASK_REGISTER + id;
    case ZYDIS_REGCLASS_X87:
        return X87_REGISTER;
    case ZYDIS_REGCLASS_FLAGS:
        return FLAGS_REGISTER;
    default:
        return NO_REGISTER;
    }
}

static struct term in_register(uint8_t number)
{
    return (struct term){number == NO_REGISTER ? TERM_NONE : TERM_NUMBER, .base = number};
}

static struct term constant(int64_t value)
{
    return (struct term){TERM_NUMBER, .offset = value};
}

static struct term term_of(const struct instruction *instruction,
                           const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return in_register(register_number(operand->reg.value));
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return constant(operand->imm.value.s);
    return (struct term){operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? TERM_NUMBER : TERM_MEMORY,
                         register_number(operand->mem.base),
                         register_number(operand->mem.index),
                         operand->mem.scale,
                         (uint8_t)MIN(operand->size / 8, UINT8_MAX),
                         instruction->data ? (int64_t)instruction->data : operand->mem.disp.value};
}

/* Sorts the operands into the first that is written, and all that are read. */
static unsigned read_terms(struct step *step, const struct instruction *instruction,
                           const struct operands *operands)
{
    unsigned count = 0;
    for (unsigned index = 0; index < operands->decoded.operand_count; index++) {
        const ZydisDecodedOperand *operand = &operands->all[index];
        struct term term = term_of(instruction, operand);
        bool is_address = operand->type == ZYDIS_OPERAND_TYPE_MEMORY && term.kind == TERM_NUMBER;
        if (term.kind == TERM_NONE || term.base == FIRST_MASK_REGISTER)
            continue;
        bool is_read = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ||
                       (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE && index == 0 &&
                        term.kind == TERM_NUMBER);
        if ((is_read || is_address) && count < SOURCE_LIMIT)
            step->sources[count++] = term;
        if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        if (step->target.kind == TERM_NONE)
            step->target = term;
        else if (term.base == FLAGS_REGISTER)
            step->sets_flags = true;
        else if (term.kind == TERM_NUMBER)
            step->spoiled |= 1ULL << term.base;
    }
    return count;
}

static void set_sources(struct step *step, enum action action, struct term first,
                        struct term second)
{
    step->action = action;
    memset(step->sources, 0, sizeof step->sources);
    step->sources[0] = first;
    step->sources[1] = second;
}

static bool is_constant(struct term term)
{
    return term.kind == TERM_NUMBER && term.base == NO_REGISTER && term.index == NO_REGISTER;
}

static void read_whole_numbers(struct step *step, ZydisMnemonic mnemonic)
{
    struct term first = step->sources[0], second = step->sources[1], none = {0};
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_CDQE:
        return set_sources(step, ACTION_COPY, first, none);
    case ZYDIS_MNEMONIC_OR: /* Clang's way to add to an even number. */
    case ZYDIS_MNEMONIC_ADD:
        if (mnemonic == ZYDIS_MNEMONIC_ADD || is_constant(second))
            set_sources(step, ACTION_ADD, first, second);
        return;
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP:
        return set_sources(step, ACTION_SUBTRACT, first, second);
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return set_sources(step, ACTION_ADD, first,
                           constant(mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1));
    case ZYDIS_MNEMONIC_NEG:
        return set_sources(step, ACTION_SUBTRACT, constant(0), first);
    case ZYDIS_MNEMONIC_NOT:
        return set_sources(step, ACTION_SUBTRACT, constant(-1), first);
    case ZYDIS_MNEMONIC_SHL:
        if (is_constant(second) && second.offset >= 0 && second.offset < 32)
            set_sources(step, ACTION_MULTIPLY, first, constant(1LL << second.offset));
        return;
    case ZYDIS_MNEMONIC_IMUL:
        step->action = step->spoiled ? ACTION_OTHER : ACTION_MULTIPLY;
        return;
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV:
        step->action = ACTION_DIVIDE;
        return;
    default:
        return;
    }
}

/* The digits of an FMA number its operands: two factors, and then what is added. */
static void read_fused(struct step *step, const char *name)
{
    const char *digits = strpbrk(name, "123");
    unsigned added = digits ? (unsigned)(digits[2] - '1') % 3 : 2;
    struct term addend = step->sources[added];
    step->sources[added] = step->sources[0];
    step->sources[0] = addend;
    step->action = strstr(name, "sub") ? ACTION_FLOAT_MULTIPLY_SUBTRACT : ACTION_FLOAT_MULTIPLY_ADD;
}

/* `name` lacks AVX's v. Scalar instructions keep the rest of a register, which carries nothing. */
static void read_vectors(struct step *step, const char *name, unsigned count)
{
    static const char *const fused[] = {"fmadd", "fmsub", "fnmadd", "fnmsub", NULL};
    static const char *const unary[] = {"cvt", "round", "rndscale", "rcp", "rsqrt", NULL};
    static const char *const zeroing[] = {"xor", "pxor", "pcmpeq", NULL};
    static const struct {
        const char *prefix;
        enum action action;
    } actions[] = {{"adds", ACTION_FLOAT_ADD},
                   {"addp", ACTION_FLOAT_ADD},
                   {"subs", ACTION_FLOAT_SUBTRACT},
                   {"subp", ACTION_FLOAT_SUBTRACT},
                   {"muls", ACTION_FLOAT_MULTIPLY},
                   {"mulp", ACTION_FLOAT_MULTIPLY},
                   {"min", ACTION_FLOAT_EXTREME},
                   {"max", ACTION_FLOAT_EXTREME},
                   {"divs", ACTION_FLOAT_DIVIDE},
                   {"divp", ACTION_FLOAT_DIVIDE},
                   {"padd", ACTION_ADD},
                   {"blendv", ACTION_SELECT}};
    struct term last = step->sources[MAX(count, 1) - 1], none = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(actions); index++) {
        if (g_str_has_prefix(name, actions[index].prefix))
            step->action = actions[index].action;
    }
    if (has_any_prefix(name, fused))
        read_fused(step, name);
    else if (g_str_has_prefix(name, "sqrt"))
        set_sources(step, ACTION_FLOAT_ROOT, last, none);
    else if (has_any_prefix(name, unary))
        set_sources(step, ACTION_OTHER,
                    is_constant(last) && count > 1 ? step->sources[count - 2] : last, none);
    else if (g_str_has_prefix(name, "mov") && !g_str_has_prefix(name, "movhp") &&
             !g_str_has_prefix(name, "movlhp"))
        set_sources(step, ACTION_COPY, last, none);
    else if (has_any_prefix(name, zeroing) && count == 2 && last.kind == TERM_NUMBER &&
             last.base == step->sources[0].base)
        set_sources(step, ACTION_COPY, constant(0), none);
}

static struct step moving_stack(int64_t bytes, uint64_t spoiled)
{
    return (struct step){ACTION_ADD,
                         in_register(STACK_REGISTER),
                         {in_register(STACK_REGISTER), constant(bytes)},
                         .spoiled = spoiled};
}

struct step instruction_step(const struct instruction *instruction)
{
    struct step step = {0};
    struct operands operands;
    if (instruction->flow == FLOW_CALL)
        return (struct step){ACTION_CALL, .spoiled = ~kept_by_calls & ~1ULL};
    if (instruction->flow != FLOW_NEXT || !instruction_operands(instruction, &operands))
        return step;
    const ZydisDecodedInstruction *decoded = &operands.decoded;
    ZydisInstructionCategory category = decoded->meta.category;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_NOP || category == ZYDIS_CATEGORY_PREFETCH ||
        decoded->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER)
        return step;
    unsigned count = read_terms(&step, instruction, &operands);
    if (category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_POP)
        return category == ZYDIS_CATEGORY_PUSH ? moving_stack(-8, 0)
                                               : moving_stack(8, 1ULL << step.target.base);
    const char *name = ZydisMnemonicGetString(decoded->mnemonic);
    read_whole_numbers(&step, decoded->mnemonic);
    read_vectors(&step, name + (*name == 'v'), count);
    if (category == ZYDIS_CATEGORY_CMOV)
        step.action = ACTION_SELECT;
    step.is_scalar = step.action >= ACTION_FLOAT_ADD && name[strlen(name) - 2] == 's';
    step.is_baseline = *name != 'v';
    return step;
}
