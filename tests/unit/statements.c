/* Which variables a statement allocates, from its text. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "symbols/statement.h"

/* Each case is a text and its variables. An @ starts the line to ask about, if not the first. */
static void check(const char *path, const char *const (*cases)[2], size_t count)
{
    for (size_t index = 0; index < count; index++) {
        g_auto(GStrv) lines = g_strsplit(cases[index][0], "\n", -1);
        uint32_t asked = 1;
        for (uint32_t line = 0; lines[line]; line++) {
            if (lines[line][0] == '@') {
                memmove(lines[line], lines[line] + 1, strlen(lines[line]));
                asked = line + 1;
            }
        }
        g_autoptr(GPtrArray) variables =
            read_allocating_statement(path, lines, g_strv_length(lines), asked).variables;
        g_ptr_array_add(variables, NULL);
        g_autofree char *found = g_strjoinv(" ", (char **)variables->pdata);
        if (strcmp(found, cases[index][1]) != 0)
            fail_msg("\"%s\" gave \"%s\"", cases[index][0], found);
    }
}

static void free_fortran(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"ALLOCATE ( Big(n, m) )", "big"},
        {"allocate(a(n), b(size(x, 1), 2), stat=failure) ! allocate(c(n))", "a b"},
        {"if (.not. allocated(w)) allocate(w(0:n+1), source=old)", "w"},
        {"allocate(real(8) :: a(n), s)", "a s"},
        {"allocate(chunk%tiles(t)%field%density(lo:hi, &\n! note\n@ & lo:hi))\nx = 1",
         "chunk%tiles%field%density"},
        {"allocate(a(n), &\n  b(n)[*])", "a b"},
        {"n = 3; allocate(a(n)); allocate(b(n))", "a b"},
        {"deallocate(a)", ""},
        {"print *, 'allocate(a(n))'", ""},
        {"real(8) :: work(n, m), s, more(n)", "work more"},
        {"real(kind=8), dimension(n, m) :: p, q", "p q"},
        {"real(8) work(n, m), s, more(n)", "work more"},
        {"DOUBLE PRECISION S, W(N)", "w"},
        {"real*8 a(n), b(n)", "a b"},
        {"dimension a(n)", "a"},
        {"real, allocatable :: x(:), grown(:)\n@grown = [grown, 1.0]", "grown"},
        {"real :: fixed(n)\n@fixed = matmul(a, b)", ""},
        {"call step(a(1:n:2))", ""},
    };
    check("model.F90", cases, G_N_ELEMENTS(cases));
}

static void fixed_fortran(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"   10 ALLOCATE(A(N),\nC     B(N),\n@     $  C(N))\n      ALLOCATE(D(N))", "a c"},
    };
    check("model.f", cases, G_N_ELEMENTS(cases));
}

static void c_and_cpp(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"double *a = malloc(n * sizeof *a); /* b = malloc(1) */", "a"},
        {"double *a = malloc(n), *b = calloc(n, 8);", "a b"},
        {"x = 1;\ngrid->cells =\n@    (struct cell *) malloc(n);", "grid->cells"},
        {"for (int i = 0; i < n; i++)\n@    rows[i] = new double[n];", "rows[]"},
        {"if (posix_memalign((void **) &aligned, 64, n)) abort();", "aligned"},
        {"std::vector<std::pair<int, int>> a(n), b(n, 0);", "a b"},
        {"const std::vector<double> copy = original;", "copy"},
        {"Real_t *dvdx = Allocate<Real_t>(n) ;", "dvdx"},
        {"auto mesh = std::make_unique<Mesh>(n);", "mesh"},
        {"if (more) m_x.resize(n);", "m_x"},
        {"void f() {\n@    list->items.push_back(x);", "list->items"},
        {"Grid(int n) : u(n), v(n) {}", "u v"},
        {"K += A * A;", ""},
        {"y = f(x) * g(x);", ""},
        {"return Field(n);", ""},
        {"solve(a, b);", ""},
        {"Matrix product(Matrix a) {", ""},
    };
    check("model.cpp", cases, G_N_ELEMENTS(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(free_fortran),
                                       cmocka_unit_test(fixed_fortran),
                                       cmocka_unit_test(c_and_cpp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
