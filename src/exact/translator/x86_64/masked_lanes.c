#include "exact/translator/x86_64/masked_lanes.h"

#include "exact/runtime/context_counts.h"

enum {
    OPCODE_POPULATION = 0x0fb8
};

/* kmovw, or for the 32 lanes of half precision kmovd. */
static void emit_load_mask(struct emitter *out, enum gpr destination, unsigned mask, unsigned lanes)
{
    const uint8_t bytes[] = {0xc5, lanes > 16 ? 0xfb : 0xf8, 0x93, 0xc0 | destination << 3 | mask};
    emit_bytes(out, bytes, sizeof bytes);
}

static void emit_count_bits(struct emitter *out, enum gpr gpr)
{
    emit_bytes(out, "\xf3", 1);
    emit_encoded(out, OPCODE_POPULATION, 4, gpr, in_register(gpr));
}

void emit_masked_count(const struct site *site)
{
    struct emitter *out = site->out;
    const struct instruction *instruction = site->instruction;
    unsigned lanes = instruction->flops / instruction->flops_per_lane;
    unsigned column = instruction->is_vector ? COLUMN_VECTOR_FLOPS : COLUMN_SCALAR_FLOPS;
    uint32_t slot = counter_create((struct counter){COUNTER_MASKED, .place = site_place(site)});
    emit_spill(out, RAX);
    emit_spill(out, RCX);
    emit_spill(out, RDX);
    emit_save_flags(out);
    emit_load_mask(out, RCX, instruction->mask_register, lanes);
    emit_arithmetic_constant(out, XOR, in_register(RCX), -1);
    emit_constant(out, RDX, (UINT64_C(1) << lanes) - 1);
    emit_arithmetic(out, AND, RCX, in_register(RDX));
    emit_count_bits(out, RCX);
    emit_multiply_32(out, RCX, in_register(RCX), instruction->flops_per_lane);
    emit_arithmetic_to(out, ADD, counter_operand(slot), RCX);
    emit_load(out, RDX, THREAD_FIELD(top));
    emit_load(out, RDX, at(RDX, offsetof(struct frame, tally)));
    emit_arithmetic_to(out, SUB, at(RDX, offsetof(struct tally, amounts[column])), RCX);
    emit_restore_flags(out);
    emit_unspill(out, RDX);
    emit_unspill(out, RCX);
    emit_unspill(out, RAX);
}
