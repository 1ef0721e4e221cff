"""Every construct that compilers rename, split or call through glue has its name from the source,
one row, and the calls that the source makes."""

import shutil
from pathlib import Path

import pytest

from harness import functions, line_of, need, record, run, sonde_json

PROGRAMS = Path(__file__).parent / "programs"
CPP, FORTRAN = PROGRAMS / "constructs.cpp", PROGRAMS / "constructs.f90"


def llvm_openmp():
    """Flags that link LLVM's runtime, of which Debian installs one version at a time."""
    folder = Path(run(need("clang"), "-print-resource-dir").stdout.strip()).parents[1]
    return [f"-L{folder}", f"-Wl,-rpath,{folder}"]


def check_rows(program, expected, optional=()):
    """`expected` gives each name its thousands of turns in all, and its calls unless inlined."""
    profile = record("p", "--exact", program, env={"OMP_NUM_THREADS": 1})
    rows = [row for row in sonde_json("report", profile)["rows"] if row["module"] == program.name]
    for name, (turns, calls) in expected.items():
        matches = [row for row in rows if row["function"] == name]
        assert len(matches) == 1, (name, sorted(row["function"] for row in rows))
        # Each turn is a store, and at most 20 more instructions.
        assert 1000 * turns <= matches[0]["self"] < 21000 * turns + 5000, name
        assert matches[0]["calls"] in (None, calls), name
    others = {row["function"] for row in rows if row["self"] > 11000} - expected.keys()
    assert {name for name in others if "Fortran" not in name} <= set(optional)
    marks = ("_Z", "_Q", "_MOD_", "thunk", "master.", "_loopfn", "omp_", "_FUN", "abi:", "_GLOBAL_")
    assert not [row["function"] for row in rows if any(map(row["function"].count, marks))]


def region(parent, source, mark):
    return f"{parent} [OpenMP line {line_of(source, mark)}]"


def lambda_at(mark, host="step(long)::"):
    return f"{host}{{lambda at constructs.cpp:{line_of(CPP, mark)}}}"


def cpp_functions():
    field = "mesh::Field<int>::"
    once = {
        f"{field}operator=<double>(double const&)": 16,
        f"{field}operator<< <double>(double const&)": 17,
        f"{field}operator><double>(double const&) const": 18,
        f"{field}operator<=>(mesh::Field<int> const&) const": 19,
        f"{field}operator char*<char>() const": 20,
        f"{field}take() &": 21,
        f"{field}take() &&": 22,
        "mesh::swap(mesh::Field<int>&, mesh::Field<int>&)": 23,
        "mesh::label()": 24,
        'mesh::operator"" _km(unsigned long long)': 25,
        "mesh::pick<double>(double)": 26,
        "mesh::pick<int>(int)": 27,
        "relax(double)": 28,
        "relax(float const (*) [8], void (*)(long), mesh::Field<int>&)": 29,
        "(anonymous namespace)::hidden(int)": 30,
        **{lambda_at(f"SPIN({turns}"): turns for turns in (31, 32, 33, 34, 36)},
        lambda_at("SPIN(35") + "<double>": 35,
        lambda_at("SPIN(37", host=lambda_at("auto outer") + "::"): 37,
        "step(long)::Local::run()": 38,
        region(lambda_at("auto forking"), CPP, "region of a lambda"): 39,
        region("spawn()", CPP, "task of spawn"): 40,
        "versioned()": 42,
        lambda_at("SPIN(44", host=""): 44,
        **{region(f"smooth<{turns}>()", CPP, "region of smooth"): turns for turns in (45, 46)},
    }
    for kernel in (lambda_at("SPIN(33"), lambda_at("SPIN(34")):
        once[region(f"parallel_for<{kernel}>({kernel})", CPP, "region of parallel_for")] = 0
    thrice = {"Base::~Base": 11, "Cell::Cell": 12, "Cell::~Cell": 13, "Cell::second": 14}
    return {
        **{name: (turns, 1) for name, turns in once.items()},
        **{f"mesh::v2::{name}()": (3 * turns, 3) for name, turns in thrice.items()},
        "mesh::v2::Cell::self()": (3 * 15, 3),
        "produce(int)": (41, 3),  # Called, resumed and destroyed.
        "Table::Table()": (2 * 43, 2),
    }


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["g++", "clang++", "clang++-19", "icpx"])
def test_cpp(build, compiler, level):
    flags = ["constructs.cpp", "-std=c++20", level]
    if compiler == "icpx":
        if not shutil.which("icpx"):
            pytest.skip("Intel's icpx is not on PATH; conda-forge has it as dpcpp_linux-64")
        # Its package has no OpenMP runtime, and LLVM's serves.
        code = build(*flags, "-qopenmp", "-c", compiler=compiler, name="constructs.o")
        run("icpx", code, "-static-intel", *llvm_openmp(), "-lomp", "-o", "constructs")
        program = Path("constructs").resolve()
    else:
        runtime = [] if compiler == "g++" else llvm_openmp()
        program = build(*flags, "-fopenmp", *runtime, compiler=compiler)
    check_rows(program, cpp_functions())


@pytest.mark.parametrize("flag", ["-flto", "-fdebug-types-section"])
def test_cpp_with_declarations_in_other_units(build, flag):
    check_rows(build("constructs.cpp", "-std=c++20", "-fopenmp", flag), cpp_functions())


def test_clang_regions_and_tasks_without_debug_information(build):
    program = build("constructs.cpp", "-std=c++20", "-fopenmp", "-g0", compiler="clang++")
    rows = sonde_json("report", record("p", "--exact", program, env={"OMP_NUM_THREADS": 1}))["rows"]
    bodies = [
        (row["function"].split(" [")[0], row["calls"])
        for row in rows
        if "[OpenMP" in row["function"]
    ]
    assert len(bodies) == 7
    assert bodies.count(("spawn()", 1)) == 2
    assert {("smooth<45>()", 1), ("smooth<46>()", 1)} < set(bodies)


FORTRAN_REGIONS = {
    ("shapes::regions", "first region"): 19,
    ("shapes::regions", "task of regions"): 20,
    ("shapes::regions", "second region"): 0,
    ("shapes::shrink", "region of shrink"): 23,
}


def fortran_functions(program, bound):
    turns = {
        "shapes::grid_area": 11,
        "shapes::grid_add": 12,
        "shapes::grid_free": 13,
        "shapes::scale_real": 14,
        bound: 15,
        "shapes::first_host::helper": 16,
        "shapes::second_host::helper": 17,
        "shapes::module_advance": 18,
        "shapes::grow": 21,
        "shapes::private_part": 22,
        "advance": 24,
        program: 25,
        region(program, FORTRAN, "region of the program"): 26,
        f"{program}::inside": 27,
        **{region(host, FORTRAN, mark): turns for (host, mark), turns in FORTRAN_REGIONS.items()},
    }
    return {name: (count, 1) for name, count in turns.items()}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_gfortran(build, level):
    expected = fortran_functions("model", "shapes::bound")
    expected["shapes::grid [final]"] = (0, 1)
    if level == "-O0":
        # An ENTRY calls the one copy of its procedure's code.
        for entry, procedure in (
            ("advance", "setup"),
            ("shapes::module_advance", "shapes::module_setup"),
        ):
            expected[procedure], expected[entry] = (expected[entry][0], 2), (0, 1)
    else:
        expected[f"sweep [OpenMP line {line_of(FORTRAN, 'a(i)*0.99d0')}]"] = (2, 2)
    program = build("constructs.f90", level, "-fopenmp", "-ftree-parallelize-loops=2")
    check_rows(program, expected, optional=["sweep"])


def test_gfortran_without_debug_information(build):
    profile = record("p", "--exact", build("constructs.f90", "-O0", "-g0"))
    names = [row["function"] for row in sonde_json("report", profile)["rows"]]
    assert [name for name in names if "module_setup" in name] == ["shapes::module_setup"]
    assert names.count("helper") == 2


def test_flang(build):
    program = build("constructs.f90", "-O0", "-fopenmp", *llvm_openmp(), compiler="flang-new-19")
    check_rows(program, fortran_functions("MAIN__", "Bound_For_C"), optional=["sweep"])


@pytest.mark.parametrize("linking", ["-fuse-ld=bfd", "-fuse-ld=lld", "-no-pie"])
def test_flang_regions_after_inlining(build, linking):
    """Optimising, flang drops the loops, although they store to a volatile variable."""
    need("ld.lld")
    program = build("constructs.f90", "-fopenmp", linking, *llvm_openmp(), compiler="flang-new-19")
    expected = {region(host, FORTRAN, mark): (0, 1) for host, mark in FORTRAN_REGIONS}
    check_rows(program, expected, optional=["MAIN__"])


@pytest.mark.parametrize("compiler", ["gfortran", "flang-new-19"])
@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_a_name_that_looks_like_one_of_intels_symbols(compiler, debug):
    Path("p.f90").write_text("call calc_mp_rates()\nend\nsubroutine calc_mp_rates()\nend\n")
    run(need(compiler), debug, "p.f90", "-o", "model")
    assert functions(record("p", "--exact", "./model"))["calc_mp_rates"]["calls"] == 1


def test_intels_module_is_known_by_its_own_symbol():
    Path("p.c").write_text(
        'void module(void) __asm__("calc._");\nvoid module(void) {}\n'
        "void calc_mp_rates_(void) {}\nint main(void) { calc_mp_rates_(); }\n"
    )
    run("gcc", "p.c", "-o", "model")
    assert functions(record("p", "--exact", "./model"))["calc::rates"]["calls"] == 1


def two_lambdas(compiler, debug):
    """The rows of a program whose lambdas, on lines 4 and 5, make 10,000 and 30,000 turns."""
    Path("two.cpp").write_text(
        "volatile long sink;\n"
        "template <class F, class G> [[gnu::noinline]] void both(F f, G g) { g(); f(); }\n"
        "int main() {\n"
        "    both([] { for (long i = 0; i < 10000; i++) sink = i; },\n"
        "         [] { for (long i = 0; i < 30000; i++) sink = i; });\n"
        "}\n"
    )
    run(need(compiler), "-O1", debug, "two.cpp", "-o", "two")
    return functions(record("p", "--exact", "./two"))


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_template_of_two_lambdas(compiler):
    pair = "main::{lambda at two.cpp:4}, main::{lambda at two.cpp:5}"
    assert two_lambdas(compiler, "-g")[f"both<{pair}>({pair})"]["calls"] == 1


@pytest.mark.parametrize(("compiler", "word"), [("g++", "lambda"), ("clang++", "operator()")])
def test_inlined_lambdas_with_minimal_debug_data(compiler, word):
    rows = two_lambdas(compiler, "-g1")
    first, second = (rows[f"{{{word} at two.cpp:{line}}}"]["self"] for line in (4, 5))
    assert second == pytest.approx(3 * first, rel=1e-3)


def test_a_region_takes_no_line_from_the_code_before_it(build):
    program = build("neighbours.c", "-O2", "-fopenmp", "-falign-functions=1")
    names = functions(record("p", "--exact", program, env={"OMP_NUM_THREADS": 1}))
    assert {name for name in names if "[OpenMP line" in name} == {
        region(host, PROGRAMS / "neighbours.c", f"of {host} */")
        for host in ("fill", "check", "grow")
    }
