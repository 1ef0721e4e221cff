#include "exact/simulation/x86_64/effects.h"

#include "base/scramble.h"
#include "exact/runtime/settings.h"
#include "exact/simulation/x86_64/lanes.h"

struct operand address_of(const struct instruction *instruction,
                          const struct full_instruction *full, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    struct operand address = at(enclosing_gpr(memory->base), memory->disp.value);
    address.index = enclosing_gpr(memory->index);
    address.scale_shift = memory->scale ? __builtin_ctz(memory->scale) : 0;
    address.segment = memory->segment == ZYDIS_REGISTER_FS ? SEGMENT_FS : SEGMENT_NONE;
    if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP)
        address.displacement = (int64_t)instruction->target;
    else
        address.has_short_address =
            full->details.address_width == 32 && memory->base != ZYDIS_REGISTER_RSP;
    return address;
}

static bool only_names_memory(const ZydisDecodedInstruction *details)
{
    switch (details->meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
    case ZYDIS_CATEGORY_CLFLUSHOPT:
    case ZYDIS_CATEGORY_CLWB:
    case ZYDIS_CATEGORY_CLDEMOTE:
    case ZYDIS_CATEGORY_MPX:
        return true;
    default:
        return details->mnemonic == ZYDIS_MNEMONIC_CLFLUSH;
    }
}

static bool is_implied_stack_use(const ZydisDecodedOperand *operand)
{
    return operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
           operand->mem.base == ZYDIS_REGISTER_RSP;
}

static void add_use(struct effects *effects, struct memory_use use, enum access_kind kind)
{
    use.kind = kind;
    unsigned place = effects->use_count;
    if (place == MEMORY_USE_LIMIT)
        return;
    for (effects->use_count++; place > 0 && effects->uses[place - 1].kind > kind; place--)
        effects->uses[place] = effects->uses[place - 1];
    effects->uses[place] = use;
}

static void add_memory_operand(struct effects *effects, const struct instruction *instruction,
                               const struct full_instruction *full,
                               const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *details = &full->details;
    struct memory_use use = {.address = address_of(instruction, full, operand),
                             .size = operand->size ? operand->size / 8 : 1};
    use.is_aligned = details->meta.exception_class == ZYDIS_EXCEPTION_CLASS_SSE1 ||
                     details->meta.exception_class == ZYDIS_EXCEPTION_CLASS_AVX1 ||
                     details->meta.exception_class == ZYDIS_EXCEPTION_CLASS_E1;
    bool reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (is_implied_stack_use(operand))
        use.address.displacement = writes ? -use.size : 0;
    if (!reads || !writes) {
        add_use(effects, use, writes ? ACCESS_WRITE : ACCESS_READ);
        return;
    }
    bool is_locked =
        (details->attributes & ZYDIS_ATTRIB_HAS_LOCK) || details->mnemonic == ZYDIS_MNEMONIC_XCHG;
    effects->is_retried = is_locked && details->mnemonic != ZYDIS_MNEMONIC_CMPXCHG &&
                          details->mnemonic != ZYDIS_MNEMONIC_CMPXCHG8B &&
                          details->mnemonic != ZYDIS_MNEMONIC_CMPXCHG16B;
    if (effects->is_retried)
        add_use(effects, use, ACCESS_READ);
    add_use(effects, use, settings.modify_is_read ? ACCESS_READ : ACCESS_WRITE);
}

/* Knowing these few lets one check serve the accesses on both sides of them. */
static void find_step(struct effects *effects, const struct full_instruction *full)
{
    const ZydisDecodedOperand *first = &full->operands[0], *second = &full->operands[1];
    ZydisMnemonic mnemonic = full->details.mnemonic;
    if (full->details.operand_width != 64)
        return;
    bool is_register = first->type == ZYDIS_OPERAND_TYPE_REGISTER;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH ||
        (mnemonic == ZYDIS_MNEMONIC_POP && is_register && first->reg.value != ZYDIS_REGISTER_RSP)) {
        effects->stepped = RSP;
        effects->step = mnemonic == ZYDIS_MNEMONIC_PUSH ? -8 : 8;
    } else if ((mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) && is_register &&
               second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
               second->imm.value.s == (int16_t)second->imm.value.s) {
        effects->stepped = enclosing_gpr(first->reg.value);
        effects->step =
            (int32_t)(mnemonic == ZYDIS_MNEMONIC_ADD ? second->imm.value.s : -second->imm.value.s);
    }
    effects->changed &= ~(1U << effects->stepped);
}

static struct effects find_effects(const struct instruction *instruction,
                                   const struct full_instruction *full)
{
    struct effects effects = {
        .stepped = NO_REGISTER, .used = registers_used(full), .has_lanes = has_lanes(full)};
    bool uses_memory = !effects.has_lanes && !only_names_memory(&full->details);
    for (unsigned index = 0; index < full->details.operand_count; index++) {
        const ZydisDecodedOperand *operand = &full->operands[index];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            effects.changed |= 1U << enclosing_gpr(operand->reg.value);
        else if (uses_memory && operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                 operand->mem.type == ZYDIS_MEMOP_TYPE_MEM)
            add_memory_operand(&effects, instruction, full, operand);
    }
    /* Zydis does not list the pointers that cmps and scas advance. */
    if (full->details.meta.category == ZYDIS_CATEGORY_STRINGOP)
        effects.changed |= 1U << RSI | 1U << RDI;
    effects.compares = full->details.attributes & ZYDIS_ATTRIB_ACCEPTS_REPE;
    find_step(&effects, full);
    return effects;
}

/* An instruction's bytes, with zeros for a distance from its own address. */
union pattern {
    struct {
        uint8_t bytes[LONGEST_INSTRUCTION];
        uint8_t length;
    };
    uint64_t words[2];
};

static union pattern pattern_of(const struct instruction *instruction)
{
    union pattern pattern = {.length = instruction->length};
    for (unsigned index = 0; index < instruction->length; index++)
        pattern.bytes[index] = instruction_bytes(instruction)[index];
    if (instruction->relative_modrm)
        __builtin_memset(&pattern.bytes[instruction->relative_modrm + 1], 0, sizeof(int32_t));
    else if (instruction->kind == INSTRUCTION_CALL)
        __builtin_memset(&pattern.bytes[pattern.length - sizeof(int32_t)], 0, sizeof(int32_t));
    return pattern;
}

/* Decoding fully is slow, and most instructions have lately been seen elsewhere. */
static struct effects recall_effects(const struct instruction *instruction)
{
    enum {
        REMEMBERED = 1 << 13
    };
    static struct remembered {
        union pattern pattern;
        struct effects effects;
    } table[REMEMBERED];
    const union pattern pattern = pattern_of(instruction);
    struct remembered *entry =
        &table[scramble(pattern.words[0] + scramble(pattern.words[1])) % REMEMBERED];
    if (entry->pattern.words[0] != pattern.words[0] ||
        entry->pattern.words[1] != pattern.words[1]) {
        /* The program may change the original meanwhile. */
        const struct instruction copy = {.address = (uint64_t)pattern.bytes,
                                         .length = pattern.length};
        struct full_instruction full;
        decode_fully(&copy, &full);
        *entry = (struct remembered){pattern, find_effects(&copy, &full)};
    }
    return entry->effects;
}

struct effects effects_of(const struct instruction *instruction)
{
    if (instruction->kind == INSTRUCTION_BRANCH || instruction->kind == INSTRUCTION_JUMP)
        return (struct effects){.stepped = NO_REGISTER};
    struct effects effects = recall_effects(instruction);
    for (unsigned use = 0; instruction->relative_modrm && use < effects.use_count; use++) {
        if (effects.uses[use].address.base == NO_REGISTER)
            effects.uses[use].address.displacement = (int64_t)instruction->target;
    }
    return effects;
}
