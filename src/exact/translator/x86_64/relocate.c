#include "exact/translator/x86_64/relocate.h"

enum {
    MODRM_REG_FIELD = 0x38,
    MODRM_SIB_FOLLOWS = 0x04,
    MODRM_BASE_WITH_DISPLACEMENT_32 = 0x80, /* EVEX scales only 8-bit displacements. */
    SIB_ABSOLUTE = 0x25,
    REACH_MARGIN = 64,
};

static bool is_in_reach(const struct emitter *out, uint64_t address)
{
    int64_t distance = (int64_t)(address - (uint64_t)out->next);
    return fits_32_bits(distance) && fits_32_bits(distance - REACH_MARGIN);
}

/* Emits the instruction with `addressing` in place of its ModRM byte, and a new displacement. */
static void emit_readdressed(struct emitter *out, const struct instruction *instruction,
                             const uint8_t *addressing, size_t size, uint32_t displacement)
{
    const uint8_t *bytes = instruction_bytes(instruction);
    size_t rest = instruction->relative_modrm + 1 + sizeof displacement;
    emit_bytes(out, bytes, instruction->relative_modrm);
    emit_bytes(out, addressing, size);
    emit_bytes(out, &displacement, sizeof displacement);
    emit_bytes(out, bytes + rest, instruction->length - rest);
}

/* One that the encoding's B bit, which RIP-relative operands ignore, already selects. */
static enum gpr unused_base(const struct instruction *instruction)
{
    struct full_instruction full;
    decode_fully(instruction, &full);
    unsigned unusable = registers_used(&full) | 1U << RSP | 1U << R12;
    enum gpr base = instruction->extends_base ? R8 : RAX;
    while (unusable >> base & 1)
        base++;
    return base;
}

unsigned emit_relocated(struct emitter *out, const struct instruction *instruction, bool is_far)
{
    if (!instruction->relative_modrm) {
        emit_bytes(out, instruction_bytes(instruction), instruction->length);
        return 0;
    }
    uint64_t target = instruction->target;
    uint8_t modrm = instruction_bytes(instruction)[instruction->relative_modrm];
    if (!is_far && is_in_reach(out, target)) {
        emit_readdressed(out, instruction, &modrm, 1,
                         target - (uint64_t)(out->next + instruction->length));
        return 0;
    }
    if (!is_far && target <= INT32_MAX && !instruction->extends_index &&
        instruction->length < LONGEST_INSTRUCTION) {
        const uint8_t absolute[] = {(modrm & MODRM_REG_FIELD) | MODRM_SIB_FOLLOWS, SIB_ABSOLUTE};
        emit_readdressed(out, instruction, absolute, sizeof absolute, target);
        return 0;
    }
    enum gpr base = unused_base(instruction);
    modrm = (modrm & MODRM_REG_FIELD) | MODRM_BASE_WITH_DISPLACEMENT_32 | (base & 7);
    emit_spill(out, base);
    emit_constant(out, base, target);
    emit_readdressed(out, instruction, &modrm, 1, 0);
    emit_unspill(out, base);
    return 1U << base;
}

void emit_load_target(struct emitter *out, enum gpr destination,
                      const struct instruction *instruction, bool is_far)
{
    struct operand source = instruction->source;
    if (instruction->relative_modrm) {
        if (!is_far && is_in_reach(out, instruction->target)) {
            source = nearby((const void *)instruction->target);
        } else {
            emit_constant(out, destination, instruction->target);
            source = at(destination, 0);
        }
        source.segment = instruction->source.segment;
    }
    emit_load(out, destination, source);
}
