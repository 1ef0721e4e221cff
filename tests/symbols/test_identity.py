"""One function is one row, and two functions are two, in every kind of profile."""

import json
import re
import shutil
from pathlib import Path

import pytest

from formats.peers import pprof
from harness import SONDE, functions, need, record, run, sonde, sonde_json

PROGRAMS = Path(__file__).parent / "programs"
KINDS = ["sampled", "exact", "callgrind", "stand-in", "gmon", "exported exact", "exported sampled"]


def profile_of(kind, program):
    """The arguments by which sonde reads a profile of `program`."""
    if kind in ("callgrind", "stand-in"):
        tool = need("valgrind") if kind == "callgrind" else SONDE
        run(tool, "--tool=callgrind", "-q", "--callgrind-out-file=calls", program)
        return ["calls"]
    if kind == "gmon":
        run(program)
        return ["gmon.out", "--exe", program]
    # At this rate the briefest function of pieces.cpp has a hundred samples.
    profile = record("p", *(["--rate", 10000] if "sampled" in kind else ["--exact"]), program)
    if kind.startswith("exported"):
        sonde("export", profile, "--to", "callgrind", "-o", "calls")
        return ["calls"]
    return [profile]


def rows_named(name, *profile):
    return [row for row in sonde_json("report", *profile)["rows"] if row["function"] == name]


def check_inclusive_costs(*profile):
    """No inclusive cost exceeds the total, or the sum over the function's callers."""
    report = sonde_json("report", *profile, "--sort", "inclusive")
    assert all(row["self"] <= row["inclusive"] <= report["total"] for row in report["rows"])
    names = [row["function"] for row in report["rows"]]
    # The dynamic linker's code comes by the hundred.
    rows = [
        row for row in report["rows"] if not row["module"] or not row["module"].startswith("ld-")
    ]
    for row in rows[:20]:
        callers = sonde_json("callers", row["function"], *profile)["rows"]
        if callers and names.count(row["function"]) == 1:
            # Estimates are rounded to a nanosecond for each call site.
            # A counted recursive call has no cost of its own: that is in the outer call.
            called = sum(caller["inclusive"] or 0 for caller in callers)
            assert row["inclusive"] <= called + 1e-6, row


@pytest.mark.parametrize("kind", KINDS)
def test_pieces_are_one_function_with_no_call_between_them(build, kind):
    is_timed = "sampled" in kind or kind == "gmon"
    flags = [f"-DSCALE={10000 if is_timed else 100}", *["-pg"] * (kind == "gmon")]
    program = build("pieces.cpp", *flags)
    symbols = run("nm", program).stdout
    assert all(piece in symbols for piece in ("guardedi.part", "4MeshD0", "_ZThn", "_ZTv"))
    profile = profile_of(kind, program)
    calls = {
        "Mesh::~Mesh()": 100,
        "(anonymous namespace)::Private::run()": 100,
        "Chain::~Chain()": 300,
        "guarded(int)": 100,
        "solve": 100,
    }
    for name, count in calls.items():
        rows = rows_named(name, *profile)
        assert [row["calls"] for row in rows] == [None if "sampled" in kind else count], name
        callers = {row["function"] for row in sonde_json("callers", name, *profile)["rows"]}
        assert (name in callers) == (name == "Chain::~Chain()"), name
    if not is_timed:
        assert len(rows_named("pow", *profile)) == 1
        callers = {
            row["function"]: row["calls"] for row in sonde_json("callers", "pow", *profile)["rows"]
        }
        assert callers["main"] == 100
        assert "pow" not in callers
    check_inclusive_costs(*profile)


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_basic_block_sections_and_a_wrapper_for_fortran(build, debug):
    flags = ("-DSCALE=100", debug, "-fbasic-block-sections=all")
    rows = functions(record("p", "--exact", build("pieces.cpp", *flags, compiler="clang++")))
    names = ("solve", "solve_", "Mesh::~Mesh()", "Chain::~Chain()")
    assert [rows[name]["calls"] for name in names] == [100, 100, 100, 300]


def build_namesakes(*flags):
    for name, mark in (("upper", "-DUPPER"), ("lower", "-UUPPER")):
        shutil.copy(PROGRAMS / "namesakes.c", f"{name}.c")
        run("gcc", "-O2", *flags, mark, "-c", f"{name}.c")
    run("gcc", *flags, "upper.o", "lower.o", "-o", "namesakes")
    return Path("namesakes").resolve()


@pytest.mark.parametrize("flags", ["-g", "-g0", "-g0 -fuse-ld=gold", "-g0 -flto", "-g -flto"])
def test_static_functions_of_one_name_are_two(flags):
    profile = record("p", "--exact", build_namesakes(*flags.split()))
    lower, upper = rows_named("kernel", profile, "--no-inline")
    assert (lower["calls"], upper["calls"]) == (1, 1)
    assert lower["self"] == pytest.approx(3 * upper["self"], rel=1e-3)
    # All of the lower one runs below the upper one, which is about half of the program.
    heading = sonde("callers", "kernel", profile).stdout
    share = 100 * upper["inclusive"] / sonde_json("report", profile)["total"]
    assert f"({share:.1f}%)" in heading.split("inclusive")[1].splitlines()[0]
    assert "recursive" not in heading

    sonde("export", profile, "--to", "callgrind", "-o", "calls")
    exported = [row for row in sonde_json("report", "calls")["rows"] if "kernel" in row["function"]]
    assert [row["self"] for row in exported if row["module"] == "namesakes"] == [
        lower["self"],
        upper["self"],
    ]
    check_inclusive_costs(profile)


NAMESAKES = {"-g": {"kernel@upper.c", "kernel@lower.c"}, "-g0": {"kernel #1", "kernel #2"}}


@pytest.mark.parametrize("debug", NAMESAKES)
def test_exports_and_callers_tell_namesakes_apart(debug):
    profile = record("p", "--exact", build_namesakes(debug))
    costs = sorted(row["self"] for row in rows_named("kernel", profile))
    stacks = sonde("export", profile, "--to", "folded", "-o", "-").stdout
    folded = {name: int(cost) for name, cost in re.findall(r"(?m);(kernel[^;\n]*) (\d+)$", stacks)}
    assert (folded.keys(), sorted(folded.values())) == (NAMESAKES[debug], costs)

    callers = {
        cost: [row["function"] for row in sonde_json("callers", name, profile)["rows"]]
        for name, cost in folded.items()
    }
    assert callers == {costs[0]: ["main"], costs[1]: ["lower"]}
    for name, cost in folded.items():
        focused = sonde_json("report", profile, "--focus", name)["rows"]
        assert cost in [row["self"] for row in focused if row["function"] == "kernel"]
    remark = " ".join(sonde("callers", "kernel", profile).stdout.split())
    assert all(f"'{name.removeprefix('kernel')}'" in remark for name in folded)

    sonde("export", profile, "--to", "pprof", "-o", "out")
    rows = pprof("out")
    assert {name: rows[name][0] for name in folded} == folded


def test_a_trace_tells_namesakes_apart():
    program = build_namesakes("-g")
    profile = record("p", "--rate", 2000, program, *["longer"] * 500)
    trace = json.loads(sonde("export", profile, "--to", "trace", "-o", "-").stdout)
    assert NAMESAKES["-g"] < {event["name"] for event in trace["traceEvents"]}


def test_diff_pairs_namesakes_without_lines_by_their_files():
    before = record("before", "--exact", build_namesakes("-g0"))
    source = (PROGRAMS / "namesakes.c").read_text().replace("3 * turns", "turns / 2")
    Path("upper.c").write_text(source)
    run("gcc", "-O2", "-DUPPER", "upper.c", "lower.o", "-o", "namesakes")
    rows = sonde_json("diff", before, record("after", "--exact", "./namesakes"))["rows"]
    ratios = sorted(row["after"] / row["before"] for row in rows if row["function"] == "kernel")
    assert ratios == pytest.approx([1 / 6, 1], rel=1e-3)


def test_diff_follows_lambdas_that_an_edit_has_moved():
    source = (PROGRAMS / "constructs.cpp").read_text()
    for name, text in (("before", source), ("after", "\n" + source)):
        Path("moved.cpp").write_text(text)
        run("g++", "-std=c++20", "-O1", "-g", "moved.cpp", "-o", "moved")
        record(name, "--exact", "./moved")
    rows = [
        row for row in sonde_json("diff", "before", "after")["rows"] if "lambda" in row["function"]
    ]
    assert len(rows) >= 9
    assert all(row["before"] == row["after"] for row in rows)


def test_inlined_lambdas_on_one_line_are_two_and_a_header_function_is_one():
    Path("shared.h").write_text(
        "extern volatile long sink;\n"
        "static void fill(long turns) { for (long i = 0; i < turns; i++) sink = i; }\n"
    )
    Path("apart.cpp").write_text('#include "shared.h"\nvoid (*volatile apart)(long) = fill;\n')
    Path("main.cpp").write_text(
        '#include "shared.h"\n'
        "volatile long sink; extern void (*volatile apart)(long);\n"
        "#define LOOP(n) [] { for (long i = 0; i < n; i++) sink = i; }();\n"
        "#define BOTH LOOP(30000) LOOP(10000)\n"
        "int main() { BOTH fill(20000); apart(20000); }\n"
    )
    run("g++", "-O2", "-g", "main.cpp", "apart.cpp", "-o", "both")
    profile = record("p", "--exact", "./both")
    first, second = rows_named("main::{lambda at main.cpp:5}", profile)
    assert first["self"] == pytest.approx(3 * second["self"], rel=1e-3)
    (fill,) = rows_named("fill(long)", profile)
    assert fill["self"] == pytest.approx(4 * second["self"], rel=1e-3)


FOLDINGS = {
    "gcc": [],
    "gold": ["-fno-ipa-icf", "-ffunction-sections", "-fuse-ld=gold", "-Wl,--icf=all"],
    "gold without -g": [
        "-g0",
        "-fno-ipa-icf",
        "-ffunction-sections",
        "-fuse-ld=gold",
        "-Wl,--icf=all",
    ],
}


@pytest.mark.parametrize(
    ("folder", "kind"),
    [
        ("gcc", "sampled"),
        ("gcc", "exact"),
        ("gcc", "stand-in"),
        ("gold", "sampled"),
        ("gold without -g", "exact"),
    ],
)
def test_folded_twins_show_all_their_names(build, folder, kind):
    profile = profile_of(kind, build("twins.f90", *FOLDINGS[folder]))
    top = sonde_json("report", *profile)["rows"][0]
    assert top["function"] == "smoothing::heat or smoothing::velocity"
    assert top["calls"] == (None if kind == "sampled" else 1)
    for name in ("heat", "smoothing::velocity"):
        assert sonde_json("callers", name, *profile)["function"] == top["function"]
