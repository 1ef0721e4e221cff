/* Which variables a statement allocates, from its text. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "symbols/handover.h"
#include "symbols/members.h"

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
            read_allocating_statement((struct source_lines){path, lines, g_strv_length(lines)},
                                      asked)
                .variables;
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
        {"real, allocatable ::\tgrown(:)\n@grown = old", "grown"},
        {"real :: fixed(n)\n@fixed = matmul(a, b)", ""},
        {"real, allocatable :: u(:)\n@tiles(i)%u = old", "tiles%u"},
        {"call step(a(1:n:2))", ""},
    };
    check("model.F90", cases, G_N_ELEMENTS(cases));
}

static void fixed_fortran(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"   10 ALLOCATE(A(N),\nC     B(N),\n@     $  C(N))\n      ALLOCATE(D(N))", "a c"},
        {"\tALLOCATE(A(N),\n@\t1B(N))", "a b"},
    };
    check("model.f", cases, G_N_ELEMENTS(cases));
    check("model.f77", cases, G_N_ELEMENTS(cases));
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
        {"Grid::Grid(int n) noexcept\n  : ns::Base<int, 2>(n), u{f(n)},\n@ v(n)\n{", "Base u v"},
        {"Grid(int n) : u(n) { v.resize(n); }", "u v"},
        {"p = is_big() ? map(n) : malloc(n);", ""},
        {"/* It was\n   old = malloc(n)\n */\n@a = malloc(n);", "a"},
        {"//*****\n@a = malloc(n);\n// begin */", "a"},
        {"glob(\"in/*\");\n@a = malloc(n);\n/* end */", "a"},
        {"double *température = malloc(n), *δx = malloc(n);", "température δx"},
        {"grid->δx = malloc(n);", "grid->δx"},
        {"if ((a = (double *) malloc(sizeof(double) * n)) == NULL) return 1;", "a"},
        {"if (!(g->u = calloc(n, 8)) || !(g->v = new double[n])) {", "g->u g->v"},
        {"if (size == allocated(n)) grow();", ""},
        {"double (*a)[m][n + 1] = malloc(l * sizeof *a);", "a"},
        {"later = made;", "later"},
        {"a = malloc(n); room = n;", "a"},
        {"Vector make(int n) { Vector r(n); return r; }", "r"},
        {"struct Field { Vector data; Field(int n) : data(n) {} };", "data"},
        {"K += A * A;", ""},
        {"y = f(x) * g(x);", ""},
        {"return Field(n);", ""},
        {"solve(a, b);", ""},
        {"Matrix product(Matrix a) {", ""},
    };
    check("model.cpp", cases, G_N_ELEMENTS(cases));
}

/* Each case is a function whose second line allocates, its name, its name for the memory, a
 * caller's statement, and the names there. */
static void check_handovers(const char *path, const char *const (*cases)[5], size_t count)
{
    for (size_t index = 0; index < count; index++) {
        const char *const *each = cases[index];
        g_auto(GStrv) lines = g_strsplit(each[0], "\n", -1);
        struct callee callee = {{path, lines, g_strv_length(lines)}, each[1], 1, 2, each[2]};
        g_autoptr(GPtrArray) names =
            read_handover(&callee, (struct source_lines){path, (char *const *)&each[3], 1}, 1)
                .variables;
        g_ptr_array_add(names, NULL);
        g_autofree char *found = g_strjoinv(" ", (char **)names->pdata);
        if (strcmp(found, each[4]) != 0)
            fail_msg("\"%s\" from \"%s\" gave \"%s\"", each[3], each[0], found);
    }
}

static void fortran_handovers(void **state)
{
    (void)state;
    const char *get = "SUBROUTINE get(n, a)\nallocate(a(n))";
    const char *init = "subroutine init(self, n)\nallocate(self%u(n))";
    const char *make = "function make(n) result(r)\nallocate(r(n))";
    const char *const cases[][5] = {
        {get, "m::get", "a", "if (x) call any_rank(size(b, 1), grid(i)%t)", "grid%t"},
        {get, "m::get", "a", "call get(a=t, n=3)", "t"},
        {get, "m::get", "a", "call get(n, p); call get(n, q)", "p q"},
        {get, "m::get", "work", "call get(n, t)", ""},
        {get, "m::get", "a", "call pool%get(n, t)", "t"},
        {init, "m::init", "self%u", "call init(sea, n)", "sea%u"},
        {init, "m::init", "self%u", "call model%tiles(i)%set_up(n)", "model%tiles%u"},
        {make, "m::make", "r", "p => make(n)", "p"},
        {make, "m::make", "r", "copy = make(n)", ""},
        {make, "m::make", "r%u", "sea = make(n)", "sea%u"},
    };
    check_handovers("model.f90", cases, G_N_ELEMENTS(cases));
}

static void c_handovers(void **state)
{
    (void)state;
    const char *resize =
        "  void resize(int n) {\n  data = new double[n]; }\n T *get() { return data; }";
    const char *const cases[][5] = {
        {"T *get(int n) {\nreturn malloc(n);", "get", "", "T *a = get(n);", "a"},
        {"T **get(int n) {\nrows[0] = malloc(n);\nif (x) {\n}\nreturn rows;", "get", "rows[]",
         "T **a = get(n);", "a[]"},
        {"T *get(int n) {\nT *work = malloc(n);\nreturn other;", "get", "work", "a = get(n);", ""},
        {"void get(int n, T **p) {\n*p = malloc(n);", "get", "p", "get(f(1, 2), (T **) &a);", "a"},
        {"void get(T *p) {\np = malloc(1);", "get", "p", "get(a);", ""},
        {"void get(map<int, T> m, Vector &v) {\nv.resize(1);", "get", "v", "get<T>(m, a.b);",
         "a.b"},
        {"void init(struct grid *g) {\ng->u = malloc(1);", "init", "g->u", "init(&sea);", "sea.u"},
        {"void init(struct grid *g) {\ng->u = malloc(1);", "init", "g->u", "init(sea);", "sea->u"},
        {"Field(int n)\n: data(n) {}", "Field::Field", "data", "Field p(n), q(n);",
         "p.data q.data"},
        {"Field(int n) {\nVector<T> work(n);", "Field::Field", "work", "Field p(n);", ""},
        {resize, "Field::resize", "data", "all[i].resize(n);", "all[].data"},
        {resize, "Field::resize", "this->data", "resize(n);", "data"},
    };
    check_handovers("model.cpp", cases, G_N_ELEMENTS(cases));
}

static void members(void **state)
{
    (void)state;
    /* A class, the initializer list, and what may allocate. */
    static const char *const cases[][3] = {
        {"struct A { V a, b; int n; const M &m; };", "n b m a", "a b"},
        {"class A;\nclass A\n  : public B<A>\n{\n public:\n A() : a{1}, n{2} { x = 1; }\n V a;\n"
         "/* Don't\n { V c = f();\n */ private: int n;\n};",
         "B a n", "B a"},
        {"struct A { V w = V(9), e, z{}; T *p = new T[9], *q = nullptr; R r = 1e-3; V a; };", "a",
         "w p a"},
        {"struct A { virtual V f() = 0; A &operator=(A &); static V s = V(1); V a; };", "a", "a"},
        {"struct A { std::map<int, V> m{{1, {}}}; std::deque<int> d; V a; };", "a", "m d a"},
        {"struct A { V b; };\nstruct A { V a; };", "a", "a"},
        {"struct BA { V a; };\nstruct A { MEMBERS };", "a", NULL},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_auto(GStrv) lines = g_strsplit(cases[index][0], "\n", -1);
        g_auto(GStrv) listed = g_strsplit(cases[index][1], " ", -1);
        g_autoptr(GPtrArray) names =
            read_allocating_members((struct source_lines){"a.h", lines, g_strv_length(lines)}, "A",
                                    (const char *const *)listed);
        if (names)
            g_ptr_array_add(names, NULL);
        g_autofree char *found = names ? g_strjoinv(" ", (char **)names->pdata) : NULL;
        if (g_strcmp0(found, cases[index][2]) != 0)
            fail_msg("\"%s\" gave \"%s\"", cases[index][0], found ?: "no class");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_fortran), cmocka_unit_test(fixed_fortran),
        cmocka_unit_test(c_and_cpp),    cmocka_unit_test(fortran_handovers),
        cmocka_unit_test(c_handovers),  cmocka_unit_test(members)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
