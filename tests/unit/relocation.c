/* Makes seeded random instructions of every encoding, whether or not this processor has them, and
 * lets Zydis judge the engine's decoding and rewriting of each. */
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "exact/runtime/x86_64/processor.h"
#include "exact/translator/x86_64/forms.h"
#include "exact/translator/x86_64/relocate.h"

enum {
    TRIES = 300000,
    RIP_RELATIVE = 0x05,
    REG_FIELD = 0x38,
};

/* A test's registers need no protecting. */
void library_calls_begin(void)
{
}

static uint8_t original[32];
static uint8_t rewritten[128];

static const uint8_t *read_one(const uint8_t *bytes, struct full_instruction *full)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZyanStatus status = ZydisDecoderDecodeFull(&decoder, bytes, LONGEST_INSTRUCTION, &full->details,
                                               full->operands);
    return ZYAN_SUCCESS(status) ? bytes + full->details.length : NULL;
}

static void invent(GRand *random)
{
    static const struct {
        uint8_t start[2];
        uint8_t start_size, modrm;
    } encodings[] = {{{0}, 0, 1},    {{0x49}, 1, 2}, {{0x0f}, 1, 2},       {{0x66, 0x0f}, 2, 3},
                     {{0x67}, 1, 2}, {{0xc5}, 1, 3}, {{0x0f, 0x38}, 2, 3}, {{0xc4}, 1, 4},
                     {{0x8f}, 1, 4}, {{0x62}, 1, 5}, {{0x62}, 1, 5}};
    unsigned choice = g_rand_int_range(random, 0, G_N_ELEMENTS(encodings));
    for (size_t index = 0; index < sizeof original; index++)
        original[index] = (uint8_t)g_rand_int(random);
    memcpy(original, encodings[choice].start, encodings[choice].start_size);
    if (original[0] == 0x62)
        original[1] &= 0xf3, original[2] |= 0x04;
    if (original[0] == 0xc4)
        original[1] &= 0xe3;
    if (original[0] == 0x8f)
        original[1] = (original[1] & 0xe1) | 0x08, original[2] &= 0xfc;
    uint8_t *modrm = &original[encodings[choice].modrm];
    *modrm = (*modrm & REG_FIELD) | RIP_RELATIVE;
}

/* `base_value` is what the engine loaded into the base register, if it uses one. */
static void assert_same_operands(const struct full_instruction *before,
                                 const struct full_instruction *after, const uint8_t *place,
                                 uint64_t base_value, uint64_t target)
{
    assert_int_equal(after->details.mnemonic, before->details.mnemonic);
    assert_memory_equal(&after->details.avx, &before->details.avx, sizeof after->details.avx);
    for (unsigned index = 0; index < before->details.operand_count; index++) {
        const ZydisDecodedOperand *old = &before->operands[index], *new = &after->operands[index];
        if (old->type != ZYDIS_OPERAND_TYPE_MEMORY ||
            ZydisRegisterGetClass(old->mem.base) != ZYDIS_REGCLASS_IP) {
            assert_memory_equal(old, new, sizeof *old);
            continue;
        }
        ZyanU64 address = base_value + new->mem.disp.value;
        if (enclosing_gpr(new->mem.base) == NO_REGISTER)
            ZydisCalcAbsoluteAddress(&after->details, new, (uint64_t)place, &address);
        else
            assert_false(registers_used(before) >> enclosing_gpr(new->mem.base) & 1);
        assert_int_equal(before->details.address_width == 32 ? (uint32_t)address : address, target);
        assert_int_equal(new->mem.index, ZYDIS_REGISTER_NONE);
        assert_int_equal(new->size, old->size);
    }
}

static void check_rewriting(const struct instruction *instruction,
                            const struct full_instruction *before, bool is_far)
{
    struct emitter out = {.next = rewritten};
    struct full_instruction after;
    const uint8_t *place = rewritten;
    uint64_t base_value = 0;
    if (emit_relocated(&out, instruction, is_far) != 0) {
        place = read_one(read_one(place, &after), &after);
        base_value = after.operands[1].imm.value.u;
        if (after.details.operand_width == 32)
            base_value = (uint32_t)base_value;
    }
    assert_non_null(read_one(place, &after));
    assert_same_operands(before, &after, place, base_value, instruction->target);
}

static void every_encoding_keeps_its_meaning(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned checked[ZYDIS_INSTRUCTION_ENCODING_MAX_VALUE + 1] = {0};
    for (unsigned try = 0; try < TRIES; try++) {
        invent(random);
        struct full_instruction full;
        struct instruction instruction;
        bool is_valid = read_one(original, &full);
        decode((uint64_t)original, (uint64_t)original + sizeof original, &instruction);
        assert_int_equal(instruction.length, is_valid ? full.details.length : 0);
        if (!is_valid || instruction.kind != INSTRUCTION_PLAIN)
            continue;
        assert_int_equal(instruction.relative_modrm != 0,
                         (full.details.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0);
        if (!instruction.relative_modrm)
            continue;
        checked[full.details.encoding]++;
        for (unsigned index = 0; index < full.details.operand_count; index++) {
            ZyanU64 target;
            if (full.operands[index].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&full.details, &full.operands[index],
                                                      (uint64_t)original, &target)))
                assert_int_equal(instruction.target, target);
        }
        check_rewriting(&instruction, &full, false);
        check_rewriting(&instruction, &full, true);
        instruction.target = 0x404040; /* As in a program that is not position-independent. */
        check_rewriting(&instruction, &full, false);
    }
    assert_true(checked[ZYDIS_INSTRUCTION_ENCODING_LEGACY] > 10000);
    assert_true(checked[ZYDIS_INSTRUCTION_ENCODING_VEX] > 1000);
    assert_true(checked[ZYDIS_INSTRUCTION_ENCODING_EVEX] > 1000);
    assert_true(checked[ZYDIS_INSTRUCTION_ENCODING_XOP] > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_encoding_keeps_its_meaning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
