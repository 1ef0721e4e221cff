/* Symbols as each compiler spells them, and the names that they stand for. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/short_names.h"
#include "symbols/demangle.h"
#include "symbols/names.h"
#include "symbols/routines.h"

struct spelling {
    const char *symbol;
    const char *name;
    const char *scope;
};

static void check_spellings(const struct spelling *spellings)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    for (; spellings->symbol; spellings++) {
        struct readable_name readable = readable_name(texts, spellings->symbol);
        assert_string_equal(readable.name, spellings->name);
        assert_string_equal(readable.scope ? readable.scope : "", spellings->scope);
        assert_int_equal(readable.is_openmp_body, strstr(spellings->name, "[OpenMP") != NULL);
    }
}

static void reads_c_and_its_clones(void **state)
{
    (void)state;
    check_spellings((const struct spelling[]){
        {"a", "a", ""},
        {"f", "f", ""},
        {"solve.constprop.0.isra.0", "solve", ""},
        {"solve.part.3.cold", "solve", ""},
        {"solve.llvm.123456789", "solve", ""},
        {"main.main", "main.main", ""},
        {"_GLOBAL__sub_I_mesh.cpp", "[static initializers]", ""},
        {"solve.__part.3", "solve", ""},
        {"solve.arch_x86_64_v3", "solve", ""},
        {"_ZGVdN4v_solve", "solve", ""},
        {"_Zork", "_Zork", ""},
        {"__GI__dl_open", "_dl_open", ""},
        {"pow@plt", "pow@plt", ""},
        {0},
    });
}

static void reads_cpp(void **state)
{
    (void)state;
    check_spellings((const struct spelling[]){
        {"_ZN4Foam6fvMesh6updateEv", "Foam::fvMesh::update()", "Foam::fvMesh"},
        {"_ZN4Foam6fvMesh6updateEv.cold", "Foam::fvMesh::update()", "Foam::fvMesh"},
        {"_ZN1a3maxINS_1TEEET_S2_", "a::max<a::T>(a::T)", "a"},
        {"_ZN1VltERKS_", "V::operator<(V const&)", "V"},
        {"_ZN12_GLOBAL__N_11fEv", "(anonymous namespace)::f()", "(anonymous namespace)"},
        {"_ZThn8_N1A1fEv", "A::f()", "A"},
        {"_ZTcv0_n32_v0_n24_N1A1fEv", "A::f()", "A"},
        {"virtual thunk to A::f()", "A::f()", "A"},
        {"_ZN1a5labelB5cxx11Ev", "a::label()", "a"},
        {"_Z1fPZ1fiE11_Z1fi.Frame.actor", "f(int)", ""},
        {"f(f(int)::_Z1fi.Frame*) [clone .actor]", "f(int)", ""},
        {"_ZZ1fvENUlvE_4_FUNEv", "f()::{lambda()#1}::operator()() const", ""},
        {"_ZZ1fvEN3$_08__invokeEv", "f()::$_0::operator()() const", ""},
        {"void std::__invoke<f()::$_0>(f()::$_0)", "std::__invoke<f()::$_0>(f()::$_0)", "std"},
        {"a(int) or b<int>(int)", "a(int) or b<int>(int)", ""},
        {"_ZdlPv@plt", "operator delete(void*)@plt", ""},
        {"a::T a::max<a::T>(a::T) [clone .isra.0]", "a::max<a::T>(a::T)", "a"},
        {"std::pair<int, int>::swap(int)", "std::pair<int, int>::swap(int)", "std::pair<int, int>"},
        {"(below main)", "(below main)", ""},
        {0},
    });
}

static void reads_fortran(void **state)
{
    (void)state;
    check_spellings((const struct spelling[]){
        {"__physics_MOD_step", "physics::step", "physics"},
        {"__physics.solver_MOD_step", "physics::step", "physics"},
        {"__log_MOD_write", "log::write", "log"},
        {"__physics.sse_kernels_MOD_step", "physics::step", "physics"},
        {"__sea_ice_MOD___copy_sea_ice_Floe", "sea_ice::floe [copy]", "sea_ice"},
        {"master.0.setup_", "setup", ""},
        {"inner.0", "inner", ""},
        {"dgemm_", "dgemm", ""},
        {"MAIN__", "MAIN__", ""},
        {"sea_ice_mp_melt_rate_", "sea_ice::melt_rate", "sea_ice"},
        {"module_mp_thompson_mp_init_", "module_mp_thompson_mp_init", ""},
        {"physics_mp_step_.A", "physics::step", "physics"},
        {"step_IP_inner_", "step::inner", ""},
        {"_QMphysicsPstep", "physics::step", "physics"},
        {"_QMphysicsSsolverFstepPinner", "physics::step::inner", "physics"},
        {"_QFPinner", "inner", ""},
        {"_QQmain", "MAIN__", ""},
        {"step$physics_", "physics::step", "physics"},
        {0},
    });
}

static void reads_openmp_bodies(void **state)
{
    (void)state;
    check_spellings((const struct spelling[]){
        {"__physics_MOD_step._omp_fn.12", "physics::step [OpenMP body 12]", "physics"},
        {"inner.0._omp_fn.1.cold", "inner [OpenMP body 1]", ""},
        {"_Z5relaxv.omp_outlined.3", "relax() [OpenMP body 3]", ""},
        {"relax() [clone ._omp_fn.0]", "relax() [OpenMP body 0]", ""},
        {"sweep._loopfn.0", "sweep [OpenMP body 0]", ""},
        {"_Z5relaxv.extracted.6", "relax() [OpenMP body 6]", ""},
        {".omp_outlined..4", "[OpenMP body 4]", ""},
        {"_QPstep..omp_par", "step [OpenMP body 0]", ""},
        {"step_.DIR.OMP.PARALLEL.LOOP.2.split", "step [OpenMP body 2]", ""},
        {"L_physics_mp_step__42__par_loop0_2_0", "physics::step [OpenMP line 42]", "physics"},
        {0},
    });
}

static void reads_maths_and_string_routines(void **state)
{
    (void)state;
    check_spellings((const struct spelling[]){
        {"pow.L", "pow", ""},
        {"__libm_pow_l9", "pow", ""},
        {"__libm_sse2_sincos", "sincos", ""},
        {"__ieee754_pow_fma", "pow", ""},
        {"__powf_fma", "powf", ""},
        {"__exp_finite", "exp", ""},
        {"_ZGVdN4vv_pow", "pow", ""},
        {"_ZGVbN2v_log_sse4", "log", ""},
        {"_ZGVeN8vv_pow_skx", "pow", ""},
        {"_ZGVeN16v_expf_knl", "expf", ""},
        {"__svml_exp2_l9", "exp", ""},
        {"__svml_exp24", "exp2", ""},
        {"__svml_powf16_z0", "powf", ""},
        {"__memmove_avx_unaligned_erms", "memmove", ""},
        {"__intel_avx_rep_memcpy", "memcpy", ""},
        {"__log_message", "__log_message", ""},
        {0},
    });
    assert_true(is_vector_routine("_ZGVdN4vv_pow"));
    assert_false(is_vector_routine("_ZGVZ4mainE1x"));
    assert_true(is_maths_library("libm-2.28.so"));
    assert_false(is_maths_library("libmpi.so.40"));
    assert_false(is_maths_library("libm-solver.so"));
    assert_true(is_c_library("ld-linux-x86-64.so.2"));
    assert_false(is_c_library("ld.bfd"));
}

static void tells_pieces_from_whole_functions(void **state)
{
    (void)state;
    assert_true(symbol_is_fragment("solve.cold"));
    assert_true(symbol_is_fragment("solve.part.0.isra.0"));
    assert_true(symbol_is_fragment("step._omp_fn.0.cold"));
    assert_true(symbol_is_fragment("_Z5solvev.cold.1"));
    assert_true(symbol_is_fragment("solve() [clone .constprop.0] [clone .cold]"));
    assert_true(symbol_continues("_ZN1AD0Ev", "_ZN1AD2Ev"));
    assert_true(symbol_continues("_ZN1AC1Ev", "_ZN1AC2Ev"));
    assert_false(symbol_continues("_ZN1AD2Ev", "_ZN1AD0Ev"));
    assert_false(symbol_continues("solve.part.0", "solve"));
    assert_false(symbol_continues("solve.part.0", "solve.part.0"));
    assert_false(symbol_continues("solve.constprop.0", "solve"));
    assert_int_equal(openmp_symbol_parent("_Z1fv.omp_outlined.omp.reduction.reduction_func"), -1);
    assert_int_equal(symbol_piece("_ZSt8__invokeIZ1fvE3$_0EvT_"), PIECE_WHOLE);
    assert_false(symbol_is_fragment("solve.constprop.0"));
    assert_false(symbol_is_fragment("__physics.cold_start_MOD_step"));
}

/* Each level is a pair of the one before, so the name doubles with ten more letters. */
static void leaves_a_name_of_gigabytes_mangled(void **state)
{
    (void)state;
    g_autoptr(GString) symbol = g_string_new("_Z1f1pIiiE");
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    for (const char *level = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *level; level++) {
        g_string_append_printf(symbol, "S_IS%c_S%c_E", *level, *level);
        if (*level == '0')
            assert_string_equal(readable_name(texts, symbol->str).name,
                                "f(p<int, int>, p<p<int, int>, p<int, int> >)");
    }
    assert_null(demangle(symbol->str, false));
}

static void gives_a_name_for_any_mixture_of_spellings(void **state)
{
    (void)state;
    static const char *const pieces[] = {"_Z",
                                         "N",
                                         "_Q",
                                         "M",
                                         "P",
                                         "__",
                                         "_",
                                         "_MOD_",
                                         "_mp_",
                                         "L_",
                                         ".",
                                         "$",
                                         "0",
                                         "__par_",
                                         "_omp_fn",
                                         "@plt",
                                         "pow",
                                         "a",
                                         " [clone .",
                                         "::",
                                         "(",
                                         ")",
                                         "<",
                                         ">",
                                         "operator",
                                         " ",
                                         "_ZGV",
                                         "cold",
                                         ".omp_outlined",
                                         "__svml_",
                                         "_ZThn8_",
                                         "master.0.",
                                         ".Frame",
                                         "{lambda(",
                                         "}",
                                         "::_FUN",
                                         "[abi:",
                                         "I",
                                         " or "};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 50000; round++) {
        g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
        g_autoptr(GString) symbol = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 1, 7); left > 0; left--)
            g_string_append(symbol, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        struct readable_name readable = readable_name(texts, symbol->str);
        assert_non_null(readable.name);
        assert_true(!readable.scope || strstr(readable.name, readable.scope));
        g_free(bare_function_name(readable.name));
        g_free(name_without_lines(readable.name));
        assert_true(symbol_stem_length(symbol->str) <= symbol->len);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_c_and_its_clones),
        cmocka_unit_test(reads_cpp),
        cmocka_unit_test(reads_fortran),
        cmocka_unit_test(reads_openmp_bodies),
        cmocka_unit_test(reads_maths_and_string_routines),
        cmocka_unit_test(tells_pieces_from_whole_functions),
        cmocka_unit_test(leaves_a_name_of_gigabytes_mangled),
        cmocka_unit_test(gives_a_name_for_any_mixture_of_spellings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
