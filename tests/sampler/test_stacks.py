"""Stacks that are hard to walk, and code that comes and goes."""

import shutil
from pathlib import Path

import pytest

from harness import (
    FIXED_ADDRESS,
    ROOT,
    functions,
    record,
    run,
    seconds_beside_work,
    sonde,
    sonde_json,
)

PROGRAMS = ROOT / "tests" / "transparency" / "programs"


def skip_without_perf_clock(profile):
    if "timers" in sonde("info", profile).stdout:
        pytest.skip("the perf clock is denied, and timers cannot reach the rate that this needs")


def assert_all_is_under_main(profile, leaf):
    """Every stack is whole, and every one that holds `leaf` leads to main."""
    rows, total = functions(profile), sonde_json("report", profile)["total"]
    assert "[incomplete stack]" not in rows
    under_main = functions(profile, "--focus", "main")[leaf]["inclusive"]
    assert under_main == pytest.approx(rows[leaf]["inclusive"])
    assert max(row["inclusive"] for row in rows.values()) <= total * (1 + 1e-9)
    # These have no stack. Starting and ending can take a sample and a tick each.
    stackless = sum(rows.get(name, {"self": 0})["self"] for name in ("[loading]", "[kernel]"))
    assert rows["main"]["inclusive"] > total - stackless - 0.02
    # A wrong stack must not pass for none. A host's stalls count as the kernel's, hence the room.
    assert stackless < total / 2


@pytest.mark.parametrize(
    ("shape", "leaf"),
    [
        *((shape, "innermost") for shape in ("array", "deep", "handler")),
        ("vdso", "clock_gettime"),
        ("assembly", "jumped_to"),
    ],
)
def test_main_includes_everything(build, shape, leaf):
    assert_all_is_under_main(record("p", build("shapes.c"), shape), leaf)


def test_assembly_without_unwind_data_has_its_caller(build):
    record("p", build("shapes.c"), "assembly")
    for routine in ("jumped_to", "starts_early"):
        callers = sonde_json("callers", routine, "p")["rows"]
        assert {row["function"] for row in callers} == {"call_assembly"}


def test_the_vdso_has_names(build):
    rows = sonde_json("report", record("p", build("shapes.c"), "vdso"))["rows"]
    assert any(row["module"] == "[vdso]" and row["self"] > 0 for row in rows)


def test_endless_variety_of_stacks_levels_off_and_keeps_costs_right(build):
    profile = record("p", "--rate", 10000, build("shapes.c"), "branching")
    assert_all_is_under_main(profile, "branch")
    rows = functions(profile)
    elsewhere = rows.get("seconds_on", {"inclusive": 0})["inclusive"]
    assert rows["branch"]["inclusive"] + elsewhere == pytest.approx(
        rows["main"]["inclusive"], rel=0.01
    )
    skip_without_perf_clock(profile)
    assert "[skipped frames]" in rows
    assert sum(file.stat().st_size for file in profile.glob("*.process")) < 2e6


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_plugins_at_one_address_each_get_their_own_cost(build, build_id):
    for name in "ab":
        flags = ["-shared", "-fPIC", f"-DWORK_NAME=work_{name}", f"-Wl,--build-id={build_id}"]
        shutil.copy(build(PROGRAMS / "plugin.c", *flags, FIXED_ADDRESS), f"{name}.so")
    rows = functions(record("p", build("plugins.c")))
    beside = seconds_beside_work("p")
    for name, seconds in (("a", 0.4), ("b", 0.2)):
        assert rows[f"work_{name}"]["module"] == f"{name}.so"
        assert rows[f"work_{name}"]["inclusive"] == pytest.approx(seconds, abs=seconds / 8 + beside)


def test_constructors_of_libraries_are_sampled(build):
    library = build("constructor.c", "-shared", "-fPIC", name="libconstructor.so")
    program = build(PROGRAMS / "ending.c", "-Wl,--no-as-needed", str(library))
    rows = functions(record("p", program, "return", 0))
    slack = 0.02 + seconds_beside_work("p")
    assert rows["prepare_tables"]["inclusive"] == pytest.approx(0.2, abs=slack)


def test_binary_that_is_replaced_during_the_run_keeps_its_names(build):
    shutil.copy(build(PROGRAMS / "ending.c"), "model")
    record("p", "sh", "-c", "./model return 0.3; rm model; cp /bin/true model")
    row = functions("p")["long_work"]
    assert row["inclusive"] > 0.25 and Path(row["file"]).name == "ending.c"


def test_size_levels_off(build):
    def size(seconds):
        profile = record(f"p{seconds}", "--rate", 10000, build("shapes.c"), "array", seconds)
        return sum(file.stat().st_size for file in profile.glob("*.process"))

    short = size(0.7)
    skip_without_perf_clock("p0.7")
    # Nearly all is the timeline, which drops half of itself whenever it is full. So two sizes can
    # differ twofold at any length of run, and a file that never levelled off would give 5.7.
    assert size(4) < 2.5 * short


def test_a_stack_of_thousands_of_different_functions_is_sampled():
    depth = 6000
    chain = [
        f"f{n}: sub $8, %rsp; .cfi_adjust_cfa_offset 8; call f{n + 1}; add $8, %rsp; "
        ".cfi_adjust_cfa_offset -8; ret"
        for n in range(depth)
    ]
    Path("chain.S").write_text(
        "".join(
            f".globl f{n}; .type f{n}, @function\n"
            f".cfi_startproc; {code}; .cfi_endproc; .size f{n}, . - f{n}\n"
            for n, code in enumerate(chain)
        )
        + '.section .note.GNU-stack, "", @progbits\n'
    )
    Path("main.c").write_text(
        f'#include "{ROOT}/tests/work.h"\nvoid f0(void);\nvoid f{depth}(void) {{ work(1); }}\n'
        "int main(void) { f0(); return 0; }\n"
    )
    run("gcc", "-O1", "main.c", "chain.S", "-o", "chain")
    assert_all_is_under_main(record("p", "./chain", timeout=60), f"f{depth}")
    # The work's own clock includes the sampler, which may take a quarter of a second and a tenth.
    assert functions("p")[f"f{depth}"]["inclusive"] > 0.6
    assert sonde_json("info", "p")["samples"] > 50
