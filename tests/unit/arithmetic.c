/* Floating-point operations per instruction, also of those that this processor cannot run. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "symbols/arithmetic.h"

enum {
    LONGEST_INSTRUCTION = 15
};

/* The assembler puts the instruction among the constants. */
#define CHECK(text, expected_operations, expected_bits)                                            \
    do {                                                                                           \
        const uint8_t *code;                                                                       \
        __asm__(".pushsection .rodata\n1: " text "\n.skip 15\n.popsection\nlea 1b(%%rip), %0"      \
                : "=r"(code));                                                                     \
        struct arithmetic found = arithmetic_at(code);                                             \
        assert_int_equal(found.operations, expected_operations);                                   \
        assert_int_equal(found.vector_bits, expected_bits);                                        \
    } while (0)

static struct arithmetic arithmetic_at(const uint8_t *code)
{
    struct code_reader reader = {{code, LONGEST_INSTRUCTION}, 0};
    struct instruction instruction;
    assert_true(instruction_read(&reader, &instruction));
    return instruction_arithmetic(&instruction);
}

static void scalars_count_once(void **state)
{
    (void)state;
    CHECK("addsd %%xmm0, %%xmm1", 1, 0);
    CHECK("vsqrtss %%xmm0, %%xmm1, %%xmm2", 1, 0);
    CHECK("maxsd (%%rax), %%xmm1", 1, 0);
    CHECK("fmulp", 1, 0);
    CHECK("vfnmadd231sd %%xmm0, %%xmm1, %%xmm2", 2, 0);
}

static void vectors_count_every_lane(void **state)
{
    (void)state;
    CHECK("mulpd %%xmm0, %%xmm1", 2, 128);
    CHECK("divps %%xmm0, %%xmm1", 4, 128);
    CHECK("vaddsubps %%ymm0, %%ymm1, %%ymm2", 8, 256);
    CHECK("vfmaddsub132pd %%ymm0, %%ymm1, %%ymm2", 8, 256);
    CHECK("vfmadd213ps %%zmm0, %%zmm1, %%zmm2", 32, 512);
    CHECK("vrsqrt14pd %%zmm0, %%zmm1", 8, 512);
    CHECK("vaddpd %%zmm0, %%zmm1, %%zmm2%{%%k1%}", 8, 512);
    CHECK("vaddpd %{rz-sae%}, %%zmm0, %%zmm1, %%zmm2", 8, 512);
    CHECK("vmulpd (%%rax)%{1to4%}, %%ymm1, %%ymm2", 4, 256);
}

static void other_work_does_not_count(void **state)
{
    (void)state;
    CHECK("movsd (%%rax), %%xmm0", 0, 0);
    CHECK("xorps %%xmm0, %%xmm0", 0, 0);
    CHECK("ucomisd %%xmm0, %%xmm1", 0, 0);
    CHECK("cvtps2pd %%xmm0, %%xmm1", 0, 0);
    CHECK("paddd %%xmm0, %%xmm1", 0, 0);
    CHECK("pmaxsd %%xmm0, %%xmm1", 0, 0);
    CHECK("vpminsd %%ymm0, %%ymm1, %%ymm2", 0, 0);
    CHECK("imul %%rax, %%rbx", 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_count_once),
        cmocka_unit_test(vectors_count_every_lane),
        cmocka_unit_test(other_work_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
