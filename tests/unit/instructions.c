/* Instructions that are read from remembered forms, against Zydis decoding each afresh. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "symbols/x86_64/operands.h"

enum {
    ADDRESS = 0x400000,
    TRIALS = 300000,
};

static void assert_as_zydis_reads_it(const uint8_t *bytes, size_t size)
{
    struct code_reader reader = {{bytes, size}, ADDRESS};
    struct instruction read;
    assert_true(instruction_read(&reader, &read));
    ZydisDecoder decoder = new_decoder();
    ZydisDecodedInstruction expected;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &expected))) {
        assert_int_equal(read.size, 1);
        assert_int_equal(read.flow, FLOW_TRAP);
        return;
    }
    uint64_t next = ADDRESS + expected.length, constant = expected.raw.imm[0].value.u;
    bool has_target = expected.raw.imm[0].is_relative;
    bool has_data = !has_target && (expected.attributes & ZYDIS_ATTRIB_IS_RELATIVE);
    assert_int_equal(read.size, expected.length);
    assert_int_equal(read.flow == FLOW_CALL, expected.meta.category == ZYDIS_CATEGORY_CALL);
    assert_int_equal(read.target, has_target ? next + constant : 0);
    assert_int_equal(read.data, has_data ? next + (uint64_t)expected.raw.disp.value : 0);
    assert_int_equal(read.immediate, has_target || expected.raw.imm[1].size ? 0 : constant);
}

/* Each trial changes the end of the one before, so that heads come again with other fields. */
static void random_bytes_of_any_length(void **state)
{
    (void)state;
    static const uint8_t common[] = {0x48, 0x66, 0xf2, 0x0f, 0xc5, 0xc4, 0x62, 0x05, 0x00};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t at = g_rand_int(random) % 6; at < sizeof bytes; at++) {
            uint32_t number = g_rand_int(random);
            bytes[at] = number % 3 ? (uint8_t)(number >> 8) : common[(number >> 8) % sizeof common];
        }
        assert_as_zydis_reads_it(bytes, sizeof bytes);
        assert_as_zydis_reads_it(bytes, 1 + g_rand_int(random) % sizeof bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_bytes_of_any_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
