#include "exact/translator/x86_64/emitter.h"

#include <string.h>

enum {
    PREFIX_SHORT_ADDRESS = 0x67,
    PREFIX_IGNORED = 0x2e,
    REX = 0x40,
    REX_WIDE = 8,

    MODE_PLAIN = 0,
    MODE_DISPLACEMENT_8 = 1,
    MODE_DISPLACEMENT_32 = 2,
    MODE_REGISTER = 3,
    FIELD_HAS_SIB = 4,
    FIELD_NO_INDEX = 4,
    FIELD_NO_BASE = 5,

    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    PLAIN_JUMP_SIZE = 5,
    CONDITIONAL_JUMP_SIZE = 6,
    DISTANCE_SIZE = 4,
    FETCH_SIZE = 16,
};

static const uint8_t no_ops[][PLAIN_JUMP_SIZE] = {
    {0}, {0x90}, {0x66, 0x90}, {0x0f, 0x1f, 0}, {0x0f, 0x1f, 0x40, 0}, {0x0f, 0x1f, 0x44, 0, 0},
};

static void put_8(struct emitter *out, unsigned value)
{
    *out->next++ = (uint8_t)value;
}

static void put_32(struct emitter *out, uint32_t value)
{
    memcpy(out->next, &value, sizeof value);
    out->next += sizeof value;
}

static void put_fields(struct emitter *out, unsigned high, unsigned middle, unsigned low)
{
    put_8(out, high << 6 | (middle & 7) << 3 | (low & 7));
}

static unsigned extension(unsigned gpr)
{
    return gpr >> 3 & 1;
}

void emit_bytes(struct emitter *out, const void *bytes, size_t size)
{
    uint8_t *next = out->next;
    for (size_t index = 0; index < size; index++)
        next[index] = ((const uint8_t *)bytes)[index];
    out->next += size;
}

static void put_memory(struct emitter *out, unsigned reg, struct operand operand)
{
    bool has_base = operand.base != NO_REGISTER;
    bool has_index = operand.index != NO_REGISTER;
    int32_t displacement = (int32_t)operand.displacement;
    unsigned mode = MODE_DISPLACEMENT_32;
    if (!has_base || (displacement == 0 && (operand.base & 7) != FIELD_NO_BASE))
        mode = MODE_PLAIN;
    else if (displacement == (int8_t)displacement)
        mode = MODE_DISPLACEMENT_8;

    if (has_base && !has_index && (operand.base & 7) != FIELD_HAS_SIB) {
        put_fields(out, mode, reg, operand.base);
    } else {
        put_fields(out, mode, reg, FIELD_HAS_SIB);
        put_fields(out, operand.scale_shift, has_index ? operand.index : FIELD_NO_INDEX,
                   has_base ? operand.base : FIELD_NO_BASE);
    }
    if (mode == MODE_DISPLACEMENT_8)
        put_8(out, (uint8_t)displacement);
    else if (mode == MODE_DISPLACEMENT_32 || !has_base)
        put_32(out, (uint32_t)displacement);
}

static void encode(struct emitter *destination, unsigned opcode, unsigned size, unsigned reg,
                   struct operand operand, unsigned immediate_size)
{
    /* A copy, since the compiler must otherwise reload `next` after each byte that is stored. */
    struct emitter copy = *destination, *out = &copy;
    if (operand.segment == SEGMENT_GS && out->owner && operand.base == NO_REGISTER &&
        operand.index == NO_REGISTER)
        operand = nearby((const char *)out->owner + operand.displacement);
    if (operand.segment)
        put_8(out, operand.segment);
    if (operand.has_short_address)
        put_8(out, PREFIX_SHORT_ADDRESS);
    unsigned rex = (size == 8 ? REX_WIDE : 0) | extension(reg) << 2 |
                   extension(operand.index) << 1 | extension(operand.base);
    if (rex)
        put_8(out, REX | rex);
    if (opcode > 0xff)
        put_8(out, opcode >> 8);
    put_8(out, opcode);

    if (operand.kind == OPERAND_REGISTER) {
        put_fields(out, MODE_REGISTER, reg, operand.base);
    } else if (operand.kind == OPERAND_NEARBY) {
        put_fields(out, MODE_PLAIN, reg, FIELD_NO_BASE);
        put_32(out, operand.displacement - (int64_t)(out->next + DISTANCE_SIZE + immediate_size));
    } else {
        put_memory(out, reg, operand);
    }
    destination->next = copy.next;
}

static void encode_with_8(struct emitter *out, unsigned opcode, unsigned size, unsigned reg,
                          struct operand operand, uint8_t value)
{
    encode(out, opcode, size, reg, operand, sizeof value);
    put_8(out, value);
}

static void encode_with_32(struct emitter *out, unsigned opcode, unsigned size, unsigned reg,
                           struct operand operand, uint32_t value)
{
    encode(out, opcode, size, reg, operand, sizeof value);
    put_32(out, value);
}

void emit_encoded(struct emitter *out, unsigned opcode, unsigned size, unsigned reg,
                  struct operand operand)
{
    encode(out, opcode, size, reg, operand, 0);
}

void emit_load(struct emitter *out, enum gpr destination, struct operand source)
{
    emit_encoded(out, 0x8b, 8, destination, source);
}

void emit_load_32(struct emitter *out, enum gpr destination, struct operand source)
{
    emit_encoded(out, 0x8b, 4, destination, source);
}

void emit_load_16(struct emitter *out, enum gpr destination, struct operand source)
{
    emit_encoded(out, 0x0fb7, 4, destination, source);
}

void emit_load_8(struct emitter *out, enum gpr destination, struct operand source)
{
    emit_encoded(out, 0x0fb6, 4, destination, source);
}

void emit_load_signed_32(struct emitter *out, enum gpr destination, struct operand source)
{
    emit_encoded(out, 0x63, 8, destination, source);
}

void emit_store(struct emitter *out, struct operand destination, enum gpr source)
{
    emit_encoded(out, 0x89, 8, source, destination);
}

void emit_store_constant(struct emitter *out, struct operand destination, int32_t value)
{
    encode_with_32(out, 0xc7, 8, 0, destination, (uint32_t)value);
}

void emit_store_32(struct emitter *out, struct operand destination, enum gpr source)
{
    emit_encoded(out, 0x89, 4, source, destination);
}

void emit_load_if(struct emitter *out, enum condition condition, enum gpr destination,
                  struct operand source)
{
    emit_encoded(out, 0x0f40 | condition, 8, destination, source);
}

void emit_store_constant_32(struct emitter *out, struct operand destination, uint32_t value)
{
    encode_with_32(out, 0xc7, 4, 0, destination, value);
}

void emit_constant(struct emitter *out, enum gpr destination, uint64_t value)
{
    bool is_wide = value > UINT32_MAX;
    if (is_wide || extension(destination))
        put_8(out, REX | (is_wide ? REX_WIDE : 0) | extension(destination));
    put_8(out, 0xb8 | (destination & 7));
    put_32(out, (uint32_t)value);
    if (is_wide)
        put_32(out, value >> 32);
}

void emit_lea(struct emitter *out, enum gpr destination, struct operand source)
{
    emit_encoded(out, 0x8d, 8, destination, source);
}

void emit_push(struct emitter *out, struct operand source)
{
    emit_encoded(out, 0xff, 4, 6, source);
}

void emit_arithmetic(struct emitter *out, enum arithmetic operation, enum gpr destination,
                     struct operand source)
{
    emit_encoded(out, operation << 3 | 3, 8, destination, source);
}

void emit_arithmetic_to(struct emitter *out, enum arithmetic operation, struct operand destination,
                        enum gpr source)
{
    emit_encoded(out, operation << 3 | 1, 8, source, destination);
}

void emit_arithmetic_constant(struct emitter *out, enum arithmetic operation,
                              struct operand destination, int32_t value)
{
    if (value == (int8_t)value)
        encode_with_8(out, 0x83, 8, operation, destination, (uint8_t)value);
    else
        encode_with_32(out, 0x81, 8, operation, destination, (uint32_t)value);
}

void emit_arithmetic_constant_8(struct emitter *out, enum arithmetic operation,
                                struct operand destination, uint8_t value)
{
    encode_with_8(out, 0x80, 4, operation, destination, value);
}

void emit_and_32(struct emitter *out, enum gpr destination, struct operand source)
{
    emit_encoded(out, AND << 3 | 3, 4, destination, source);
}

void emit_compare_8(struct emitter *out, struct operand operand, uint8_t value)
{
    encode_with_8(out, 0x80, 4, CMP, operand, value);
}

void emit_compare_32(struct emitter *out, struct operand operand, uint32_t value)
{
    encode_with_32(out, 0x81, 4, CMP, operand, value);
}

void emit_test_32(struct emitter *out, struct operand operand, uint32_t mask)
{
    encode_with_32(out, 0xf7, 4, 0, operand, mask);
}

void emit_multiply_32(struct emitter *out, enum gpr destination, struct operand source,
                      uint32_t factor)
{
    encode_with_32(out, 0x69, 4, destination, source, factor);
}

void emit_shift(struct emitter *out, enum shift direction, enum gpr gpr, uint8_t count)
{
    encode_with_8(out, 0xc1, 8, direction, in_register(gpr), count);
}

void emit_rotate_right(struct emitter *out, enum gpr destination, enum gpr source, uint8_t count)
{
    /* VEX has its extension bits inverted. The rest says rorx, 64 bits wide. */
    const uint8_t start[] = {0xc4, 0xe3 ^ (extension(destination) << 7 | extension(source) << 5),
                             0xfb, 0xf0};
    emit_bytes(out, start, sizeof start);
    put_fields(out, MODE_REGISTER, destination, source);
    put_8(out, count);
}

void emit_spill(struct emitter *out, enum gpr gpr)
{
    emit_store(out, THREAD_FIELD(machine.spills[gpr]), gpr);
}

void emit_unspill(struct emitter *out, enum gpr gpr)
{
    emit_load(out, gpr, THREAD_FIELD(machine.spills[gpr]));
}

void emit_save_flags(struct emitter *out)
{
    static const uint8_t lahf_then_seto_al[] = {0x9f, 0x0f, 0x90, 0xc0};
    emit_bytes(out, lahf_then_seto_al, sizeof lahf_then_seto_al);
}

void emit_restore_flags(struct emitter *out)
{
    /* Adding 127 to al overflows exactly if it is 1. */
    static const uint8_t add_al_then_sahf[] = {0x04, 0x7f, 0x9e};
    emit_bytes(out, add_al_then_sahf, sizeof add_al_then_sahf);
}

uint64_t flags_from_saved(uint64_t flags, uint64_t rax)
{
    uint64_t saved = (rax >> 8 & 0xff) | (rax & 1) << FLAG_OVERFLOW_BIT;
    return (flags & ~(uint64_t)STATUS_FLAGS) | (saved & STATUS_FLAGS);
}

uint8_t *emit_jump(struct emitter *out, enum condition condition, const uint8_t *target)
{
    if (condition == ALWAYS) {
        put_8(out, JUMP);
    } else {
        put_8(out, 0x0f);
        put_8(out, 0x80 | condition);
    }
    put_32(out, (uint32_t)(target - (out->next + DISTANCE_SIZE)));
    return out->next;
}

/* Another processor must see all of a patch or none. So a plain jump lies within one aligned word,
 * and a conditional one has its distance within one fetch. Prefixes pad that one, since a no-op
 * would keep it from fusing with its comparison. */
uint8_t *emit_patchable_jump(struct emitter *out, enum condition condition, const uint8_t *target)
{
    if (condition == ALWAYS) {
        size_t room = sizeof(uint64_t) - (uintptr_t)out->next % sizeof(uint64_t);
        if (room < PLAIN_JUMP_SIZE)
            emit_bytes(out, no_ops[room], room);
    } else {
        while ((uintptr_t)(out->next + CONDITIONAL_JUMP_SIZE - 1) % FETCH_SIZE < DISTANCE_SIZE - 1)
            put_8(out, PREFIX_IGNORED);
    }
    return emit_jump(out, condition, target);
}

void emit_jump_to(struct emitter *out, struct operand target)
{
    emit_encoded(out, 0xff, 4, 4, target);
}

uint8_t *emit_counted_jump(struct emitter *out, const uint8_t *bytes, size_t size,
                           const uint8_t *target)
{
    emit_bytes(out, bytes, size);
    put_8(out, 2);
    put_8(out, SHORT_JUMP);
    uint8_t *skip = out->next++;
    uint8_t *end = emit_patchable_jump(out, ALWAYS, target);
    *skip = (uint8_t)(end - skip - 1);
    return end;
}

void aim_jump(uint8_t *end, const uint8_t *target)
{
    typedef int32_t __attribute__((aligned(1), may_alias)) unaligned_distance;
    atomic_signal_fence(memory_order_release);
    *(volatile unaligned_distance *)(end - DISTANCE_SIZE) = (int32_t)(target - end);
}

void aim_plain_jump(uint8_t *end, const uint8_t *target)
{
    uint8_t *start = end - PLAIN_JUMP_SIZE;
    size_t offset = (uintptr_t)start % sizeof(uint64_t);
    uint64_t *place = (uint64_t *)(start - offset);
    uint64_t word = __atomic_load_n(place, __ATOMIC_RELAXED);
    struct emitter patch = {.next = (uint8_t *)&word + offset};
    if (target == end) {
        emit_bytes(&patch, no_ops[PLAIN_JUMP_SIZE], PLAIN_JUMP_SIZE);
    } else {
        put_8(&patch, JUMP);
        put_32(&patch, (uint32_t)(target - end));
    }
    __atomic_store_n(place, word, __ATOMIC_RELEASE);
}
