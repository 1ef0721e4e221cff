"""The rules about loops, under three compilers: each fires on its kernel with the true cause, and
none speaks once its advice is followed, or where nothing would help."""

import functools
from pathlib import Path

import pytest

from advice.advising import PROGRAMS, findings, findings_in, flags_in, is_at
from harness import line_of, record, sonde, sonde_json

PASSES = 300
HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
BUILDS = {
    "gcc": ("kernels.c", "-fopenmp", "-lm"),
    "clang": ("kernels.c", "-fopenmp", "-lm"),
    "gfortran": ("kernels.F90", "-fopenmp", "-fno-inline", "-fno-ipa-cp"),
}
EVERYWHERE = {
    "summing": ("scalar-loop", "reduction"),
    "branching": ("scalar-loop", "branch"),
    "upwind": ("scalar-loop", "branch"),
    "rounding": ("scalar-loop", "call"),
    "collapsed": ("scalar-loop", "collapse"),
    "columns": ("loop-order", None),
    "outer_maths": ("scalar-maths", None),
}
IN_C = {
    "product": ("loop-order", None),
    "roots": ("scalar-loop", "call"),
    "mix": ("scalar-loop", "aliasing"),
}
EXPECTED = {
    "gcc": {**EVERYWHERE, **IN_C, "plain": ("scalar-loop", "flags")},
    "clang": {**EVERYWHERE, **IN_C},
    "gfortran": {
        **EVERYWHERE,
        "plain": ("scalar-loop", "flags"),
        "narrow": ("narrow-vectors", None),
        "assumed_shape": ("loop-order", None),
        "strided_product": ("loop-order", None),
    },
}

pytestmark = pytest.mark.skipif(
    "avx2" not in Path("/proc/cpuinfo").read_text(), reason="the expected flags are for AVX2"
)


def kernel_of(row):
    return row["function"].split("::")[-1].split()[0]


@pytest.fixture
def counted(build, tmp_path_factory):
    return functools.partial(count, build, tmp_path_factory.getbasetemp())


def count(build, store, compiler, *flags):
    """A profile of all the kernels, which is recorded once."""
    program = build(*BUILDS[compiler], *flags, compiler=compiler)
    profile = store / f"kernels-{program.parent.name}"
    return profile if profile.exists() else record(profile, "--exact", program, PASSES)


def advice(profile, *options):
    return sonde_json("advise", profile, *options)["rows"]


@pytest.mark.parametrize("compiler", BUILDS)
def test_each_kernel_gets_its_cause_and_the_others_nothing(counted, compiler):
    rows = advice(counted(compiler))
    assert {kernel_of(row): (row["kind"], row["cause"]) for row in rows} == EXPECTED[compiler]
    for row in rows:
        mark = {"outer_maths": "the outer call", "mix": "in overlapping"}.get(kernel_of(row))
        line = line_of(PROGRAMS / BUILDS[compiler][0], mark or f"in {kernel_of(row)}")
        # Clang gives a collapsed nest the line of its first loop.
        assert row["line"] == line - (compiler == "clang" and row["cause"] == "collapse")


@pytest.mark.parametrize("compiler", BUILDS)
def test_no_rule_speaks_once_all_advice_is_followed(counted, compiler):
    flags = sorted({flag for row in advice(counted(compiler)) for flag in flags_in(row)})
    assert advice(counted(compiler, "-DMENDED", *flags)) == []


@pytest.mark.parametrize(
    ("compiler", "flags", "defaults"),
    [
        ("gcc", "-Ofast -march=native", "-O3 -ffast-math -fno-math-errno -fno-trapping-math"),
        ("clang", "-O3 -march=native", "-fno-trapping-math"),
        ("gfortran", "-O3 -march=native -fno-trapping-math", "-fno-math-errno"),
    ],
)
def test_no_flag_is_advised_that_the_build_has(counted, compiler, flags, defaults):
    rows = advice(counted(compiler, *flags.split()))
    assert {"scalar-loop", "loop-order"} <= {row["kind"] for row in rows}
    advised = {flag for row in rows for flag in flags_in(row)}
    assert not advised & {*flags.split(), *defaults.split(), "-fopenmp-simd"}


@pytest.mark.parametrize("flags", ["-O2", "-O2 -march=native"])
def test_no_remedy_breaks_a_dependence(build, flags):
    rows = advice(record("p", "--exact", build("dependences.c", "-lm", *flags.split())))
    found = {kernel_of(row): row for row in rows}
    assert set(found) == {"multiplying", "subtracting", "peaking", "sweeping"}
    assert "simd reduction(*:p) on" in found["multiplying"]["remedy"]
    assert "simd reduction(+:s) on" in found["subtracting"]["remedy"]
    assert "scalar" not in found["peaking"]["title"]
    assert found["sweeping"]["kind"] == "loop-order"


def test_a_call_is_named(counted):
    (row,) = [row for row in advice(counted("gfortran")) if row["cause"] == "call"]
    assert "lround" in row["evidence"]
    assert "nint" in row["remedy"]


def test_findings_of_one_cause_are_a_group_and_groups_are_in_order_of_gain(counted):
    rows = advice(counted("gfortran"))
    groups = [[row for row in rows if row["group"] == n] for n in range(1, rows[-1]["group"] + 1)]
    assert [row for group in groups for row in group] == rows
    assert {"columns", "assumed_shape"} in [set(map(kernel_of, group)) for group in groups]
    gains = [sum(row["gain_least"] + row["gain_most"] for row in group) for group in groups]
    assert gains == sorted(gains, reverse=True)
    assert all(0 < row["gain_least"] < row["gain_most"] <= row["share"] for row in rows)
    text = " ".join(sonde("advise", counted("gfortran")).stdout.split())
    assert text.count("runs over the first index") == 1


def test_code_that_is_not_the_users_own_gets_no_advice_on_rebuilding(counted):
    assert advice(counted("gcc"), "--mine-is", "libm.so*") == []


def test_when_no_rule_fires_the_top_cost_is_named(counted):
    result = sonde_json("advise", counted("gcc"), "--focus", "recurrence")
    assert result["rows"] == []
    assert result["next_step"].startswith("The top cost is recurrence")
    assert "each pass needs a result of the last" in result["next_step"]


@pytest.mark.parametrize("compiler", BUILDS)
def test_the_order_of_loops_is_found_in_samples(build, compiler):
    program = build(*BUILDS[compiler], compiler=compiler)
    (finding,) = findings("loop-order", program, 40000, "columns")
    source = BUILDS[compiler][0]
    assert is_at(finding, source, "in columns")
    assert f"line {line_of(PROGRAMS / source, 'around columns')} takes" in finding["evidence"]


def test_the_order_of_loops_is_found_without_lines(build):
    program = build("loops.c", "-DACROSS", "-g0")
    assert "against the order" in sonde("record", "--exact", program, 1000).stderr


def test_misses_are_priced_only_by_rules_about_misses(build):
    profile = record("p", "--cache", build("loops.c", "-DSIZE=1024", "-DACROSS"), 1)
    (finding,) = advice(profile, "--metric", "D1mr")
    assert finding["kind"] == "loop-order"
    assert "misses the first-level cache 2.0 times" in finding["evidence"]
    assert advice(profile, "--metric", "Dw") == []


def test_a_transpose_is_told_to_work_in_blocks(build):
    profile = record("p", "--cache", build("transpose.c"), 1)
    (finding,) = advice(profile)
    assert finding["kind"] == "cache-misses"
    assert is_at(finding, "transpose.c", "the inner loop")
    assert not findings_in(
        record("q", "--cache", build("transpose.c", "-DBLOCK=32"), 1), "cache-misses"
    )


def test_a_loop_that_waits_for_memory_is_not_told_to_vectorise(build):
    sizes = sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size"))
    megabytes = int(sizes[-1].read_text().strip("K\n")) // 1024 if sizes else 0
    if not 0 < megabytes <= 64:
        pytest.skip("arrays that are larger than this last level would take too long")
    command = (build("streams.c"), 2 * megabytes)
    timed = record("timed", "--rate", 4000, *command)
    counted = record("counted", "--roofline", *command)

    rows = sonde_json("roofline", timed, counted)["rows"]
    if min(row["of_ceiling"] for row in rows if row["function"] == "update") < 0.5:
        pytest.skip("other programs took much of the memory's bandwidth during the timed run")

    def kinds(*options):
        return {row["function"]: row["kind"] for row in advice(timed, *options)}

    assert kinds()["update"] == "scalar-loop"
    assert kinds("--with", counted)["update"] == "memory-bound"
    assert kinds("--with", counted)["in_cache"] == "scalar-loop"


def test_a_loop_that_waits_for_page_faults_is_not_told_to_vectorise(build):
    profile = record("p", "--rate", 4000, build("streams.c", "-DUNTOUCHED"), 128)
    if "timers" in sonde("info", profile).stdout or "[always]" in HUGE_PAGES.read_text():
        pytest.skip("this machine does not show the faults of small pages")
    assert sonde_json("report", profile)["rows"][0]["function"] == "in_cache"
    assert not findings_in(profile, "scalar-loop")
