"""The rules about a program's own code: each fires, and is silent once the program is mended."""

from pathlib import Path

import pytest

from advice.advising import PROGRAMS, findings, findings_in, flags_in, is_at
from harness import record, run, sonde, sonde_json

PASSES = 10000


def maths(build, call, *flags, compiler="gcc"):
    return build("maths.c", f"-DCALL={call}", *flags, "-lm", compiler=compiler)


@pytest.mark.parametrize(
    ("call", "flags", "replacement"),
    [
        ("pow(x, 1.5)", "gcc -O0", "x*sqrt(x)"),
        ("pow(x, 0.5)", "gcc -O2", "sqrt(x)"),
        ("pow(x, 2)", "gcc -O2 -fno-builtin -fno-plt", "x*x"),
        ("pow(x, 3)", "clang -O2", "x*x*x"),
        ("pow(x, 1.0/3)", "clang -O0", "cbrt(x)"),
        ("powf(x, -2.5f)", "gcc -O3 -DREAL=float", "1/(x*x*sqrt(x))"),
        ("pow(x, 0.75)", "gcc -O1 -no-pie -fno-pie", "sqrt(x)*sqrt(sqrt(x))"),
    ],
)
def test_a_constant_power_gets_its_replacement(build, call, flags, replacement):
    compiler, *flags = flags.split()
    (finding,) = findings("pow-constant", maths(build, call, *flags, compiler=compiler), PASSES)
    assert is_at(finding, "maths.c", "the call")
    assert f"Write {replacement} instead" in finding["text"]
    assert "last digits" in finding["text"]


@pytest.mark.parametrize(
    "call",
    ["x * sqrt(x)", "pow(x, variable)", "pow(x, 1.7)", "pow(x, i & 1 ? 1.5 : 2.5 + variable)"],
)
def test_other_powers_get_none(build, call):
    assert not findings("pow-constant", maths(build, call), PASSES)


@pytest.mark.parametrize("name", ["libompl.so.1", "libmpir.so.23"])
def test_code_is_not_taken_for_a_runtime_whose_name_starts_alike(build, name):
    assert findings("pow-constant", build("maths.c", "-lm", name=name), PASSES)


def test_the_exponent_is_read_from_the_profile_when_the_program_is_gone():
    run("gcc", "-O2", "-g", PROGRAMS / "maths.c", "-lm", "-o", "gone")
    profile = record("p", "./gone", PASSES)
    Path("gone").unlink()
    assert "1.5" in findings_in(profile, "pow-constant")[0]["title"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_scalar_maths_is_mended_by_the_flags_that_it_names(build, compiler):
    (finding,) = findings("scalar-maths", maths(build, "exp(-x)", compiler=compiler), 3 * PASSES)
    assert is_at(finding, "maths.c", "the call")
    flags = flags_in(finding)
    assert ("-fveclib=libmvec" in flags) == (compiler == "clang")
    mended = maths(build, "exp(-x)", *flags, compiler=compiler)
    assert "_ZGV" in run("nm", mended).stdout
    assert not findings("scalar-maths", mended, 3 * PASSES)


@pytest.mark.parametrize("flags", ["gcc", "gcc -g0", "clang"])
def test_unoptimised_code(build, flags):
    compiler, *flags = flags.split()
    (finding,) = findings("unoptimised", build("loops.c", "-O0", *flags, compiler=compiler), 50000)
    assert finding["function"] == "add"
    mended = build("loops.c", "-fno-omit-frame-pointer", *flags, compiler=compiler)
    assert not findings("unoptimised", mended, 300000)


def test_the_reference_blas(build):
    reference = Path("/usr/lib/x86_64-linux-gnu/blas/libblas.so.3")
    if not reference.exists():
        pytest.skip("the reference BLAS (Debian's libblas3) is not installed")
    slow = build("product.f90", reference, f"-Wl,-rpath,{reference.parent}")
    (finding,) = findings("reference-blas", slow)
    assert finding["function"] == "dgemm"
    tuned = build("product.f90", "-lopenblas")
    assert not findings("reference-blas", tuned, env={"OPENBLAS_NUM_THREADS": 1})


def test_allocation_in_a_loop(build):
    program = build("containers.cpp")
    (finding,) = findings("allocation", program)
    assert (finding["function"], finding["file"]) == ("main", str(PROGRAMS / "containers.cpp"))
    assert not findings("allocation", program, "reuse")


def test_a_map_gets_a_remedy_of_its_own(build):
    (finding,) = findings("allocation", "--exact", build("containers.cpp", "-DMAP"))
    assert "std::vector instead" in finding["remedy"]


def test_a_librarys_allocating_and_freeing_are_one_finding_at_the_users_line(build):
    if not Path("/usr/include/eigen3").exists():
        pytest.skip("Eigen (Debian's libeigen3-dev) is not installed")
    program = build("temporaries.cpp", "-O1")
    (finding,) = sonde_json("advise", record("p", "--exact", program))["rows"]
    assert finding["kind"] == "allocation"
    assert is_at(finding, "temporaries.cpp", "the sum")
    assert "noalias" in finding["remedy"]


@pytest.mark.parametrize("event", [(), ("--event", "page-faults")])
@pytest.mark.parametrize("source", ["buffers.c", "buffers.f90"])
def test_a_buffer_that_is_allocated_afresh(build, source, event):
    program = build(source, "-fno-inline")
    profile = record("afresh", "--rate", 2000, *event, program, "afresh")
    if "timers" in sonde("info", profile).stdout:
        pytest.skip("the perf clock is denied on this machine")
    rows = sonde_json("advise", profile)["rows"]
    (finding,) = [row for row in rows if row["kind"] == "page-faults"]
    assert is_at(finding, source, "the allocation")
    assert not event or rows == [finding]
    assert not findings_in(record("kept", *event, program, "kept"), "page-faults")


def test_an_array_temporary(build):
    program = build("arrays.f90", "-fno-inline", "-fno-ipa-modref")
    (finding,) = findings("array-temporary", program, "rows")
    assert is_at(finding, "arrays.f90", "a row")
    assert not findings("array-temporary", program, "columns")


def test_an_allocate_statement_is_no_temporary(build):
    program = build("arrays.f90", "-fno-inline", "-fno-ipa-modref")
    assert is_at(findings("allocation", program, "allocate")[0], "arrays.f90", "on purpose")
    assert not findings("array-temporary", program, "allocate")


@pytest.mark.parametrize(
    ("source", "slow", "mended"),
    [("arrays.f90", "formatted", "unformatted"), ("system.c", "text", "binary")],
)
def test_formatted_output(build, source, slow, mended):
    (finding,) = findings("formatted-io", build(source, "-pthread"), slow)
    assert is_at(finding, source, "as text")
    assert not findings("formatted-io", build(source, "-pthread"), mended)
