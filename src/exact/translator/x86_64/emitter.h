/* Writes x86-64 instructions. This is the only place that knows their encodings.
 * Operations are 64 bits wide unless their name says otherwise. The caller provides the room. */
#pragma once

#include "exact/runtime/thread.h"

struct emitter {
    uint8_t *next;
    /* If only this thread will run the code, its fields are addressed without %gs. */
    const struct thread *owner;
};

enum segment {
    SEGMENT_NONE = 0,
    SEGMENT_FS = 0x64,
    SEGMENT_GS = 0x65,
};

enum operand_kind {
    OPERAND_REGISTER,
    OPERAND_MEMORY,
    OPERAND_NEARBY, /* At the address in `displacement`, within 2 GB of the code. */
};

struct operand {
    uint8_t kind;
    uint8_t segment;
    uint8_t base;
    uint8_t index;
    uint8_t scale_shift;
    bool has_short_address;
    int64_t displacement;
};

static inline struct operand in_register(enum gpr gpr)
{
    return (struct operand){.kind = OPERAND_REGISTER, .base = gpr, .index = NO_REGISTER};
}

static inline struct operand at(enum gpr base, int64_t displacement)
{
    return (struct operand){
        .kind = OPERAND_MEMORY, .base = base, .index = NO_REGISTER, .displacement = displacement};
}

static inline struct operand nearby(const void *address)
{
    return (struct operand){.kind = OPERAND_NEARBY, .displacement = (int64_t)address};
}

static inline struct operand in_thread(size_t offset)
{
    struct operand operand = at(NO_REGISTER, (int64_t)offset);
    operand.segment = SEGMENT_GS;
    return operand;
}

#define THREAD_FIELD(member) in_thread(offsetof(struct thread, member))

static inline bool fits_32_bits(int64_t value)
{
    return value == (int32_t)value;
}

/* In the order of their encoding. */
enum arithmetic {
    ADD,
    OR,
    ADC,
    SBB,
    AND,
    SUB,
    XOR,
    CMP
};

enum shift {
    SHIFT_LEFT = 4,
    SHIFT_RIGHT = 5
};

/* The low bit negates a condition. */
enum condition {
    IF_BELOW = 2,
    IF_NOT_BELOW = 3,
    IF_EQUAL = 4,
    IF_NOT_EQUAL = 5,
    IF_LESS = 12,
    ALWAYS = 16,
};

void emit_bytes(struct emitter *out, const void *bytes, size_t size);
/* Any instruction with a ModRM byte. An opcode above 0xff has two bytes; `size` is 4 or 8. */
void emit_encoded(struct emitter *out, unsigned opcode, unsigned size, unsigned reg,
                  struct operand operand);

void emit_load(struct emitter *out, enum gpr destination, struct operand source);
void emit_load_32(struct emitter *out, enum gpr destination, struct operand source);
void emit_load_16(struct emitter *out, enum gpr destination, struct operand source);
void emit_load_8(struct emitter *out, enum gpr destination, struct operand source);
void emit_load_signed_32(struct emitter *out, enum gpr destination, struct operand source);
void emit_store(struct emitter *out, struct operand destination, enum gpr source);
void emit_store_constant(struct emitter *out, struct operand destination, int32_t value);
void emit_store_32(struct emitter *out, struct operand destination, enum gpr source);
void emit_load_if(struct emitter *out, enum condition condition, enum gpr destination,
                  struct operand source);
void emit_store_constant_32(struct emitter *out, struct operand destination, uint32_t value);
void emit_constant(struct emitter *out, enum gpr destination, uint64_t value);
void emit_lea(struct emitter *out, enum gpr destination, struct operand source);
void emit_push(struct emitter *out, struct operand source);

void emit_arithmetic(struct emitter *out, enum arithmetic operation, enum gpr destination,
                     struct operand source);
void emit_arithmetic_to(struct emitter *out, enum arithmetic operation, struct operand destination,
                        enum gpr source);
void emit_arithmetic_constant(struct emitter *out, enum arithmetic operation,
                              struct operand destination, int32_t value);
void emit_arithmetic_constant_8(struct emitter *out, enum arithmetic operation,
                                struct operand destination, uint8_t value);
void emit_and_32(struct emitter *out, enum gpr destination, struct operand source);
void emit_compare_8(struct emitter *out, struct operand operand, uint8_t value);
void emit_compare_32(struct emitter *out, struct operand operand, uint32_t value);
void emit_test_32(struct emitter *out, struct operand operand, uint32_t mask);
void emit_multiply_32(struct emitter *out, enum gpr destination, struct operand source,
                      uint32_t factor);
void emit_shift(struct emitter *out, enum shift direction, enum gpr gpr, uint8_t count);

/* Needs BMI2. Keeps the flags. */
void emit_rotate_right(struct emitter *out, enum gpr destination, enum gpr source, uint8_t count);

/* A borrowed register waits in the thread's own slot for it. */
void emit_spill(struct emitter *out, enum gpr gpr);
void emit_unspill(struct emitter *out, enum gpr gpr);

/* The status flags, to and from ax. */
void emit_save_flags(struct emitter *out);
void emit_restore_flags(struct emitter *out);
uint64_t flags_from_saved(uint64_t flags, uint64_t rax);

/* Returns the jump's end, by which it can be aimed elsewhere. */
uint8_t *emit_jump(struct emitter *out, enum condition condition, const uint8_t *target);
/* The same, but placed so that it can be aimed while other threads run it. */
uint8_t *emit_patchable_jump(struct emitter *out, enum condition condition, const uint8_t *target);
void emit_jump_to(struct emitter *out, struct operand target);
/* jrcxz and the loop instructions reach only 127 bytes. Emits one, given without its distance, so
 * that it falls into the patchable jump that this returns. */
uint8_t *emit_counted_jump(struct emitter *out, const uint8_t *bytes, size_t size,
                           const uint8_t *target);

void aim_jump(uint8_t *end, const uint8_t *target);
/* For a patchable jump that is always taken. Aimed at its own end, it becomes a no-op. */
void aim_plain_jump(uint8_t *end, const uint8_t *target);
