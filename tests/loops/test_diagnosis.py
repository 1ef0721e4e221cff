"""What sonde reads from a loop's machine code, and the name that it gives the loop."""

import shutil
from pathlib import Path

import pytest

from harness import functions, line_of, record, sonde, sonde_json

SCATTERED = Path(__file__).parent / "programs" / "scattered.c"


def loops(profile, program):
    rows = sonde_json("report", profile, "--by", "loop")["rows"]
    return [row for row in rows if row["module"] == program.name]


def test_strides_and_dependences(build):
    program = build("strides.S")
    profile = record("p", "--exact", program)
    found = {row["function"]: row for row in loops(profile, program)}
    assert [
        (each["walk"], each["stride"], each["store"]) for each in found["walks"]["accesses"]
    ] == [
        ("contiguous", 8, False),
        ("strided", 96, True),
        ("run-time stride", None, False),
        ("indirect", None, False),
    ]
    keys = ("inductions", "reductions", "recurrences", "divisions", "square_roots", "branches")
    assert {name: [row[key] for key in keys] for name, row in found.items()} == {
        "walks": [1, 0, 0, 0, 0, 0],
        "spilled_sum": [1, 1, 0, 0, 1, 0],
        "through_memory": [1, 0, 1, 0, 0, 0],
        "reads_ahead": [1, 0, 0, 1, 0, 0],
    }
    flags = Path("/proc/cpuinfo").read_text().split()
    widest = 512 if "avx512f" in flags else 256 if "avx" in flags else 128
    assert found["walks"]["processor_vector_bits"] == widest

    narrow = sonde(
        "report", profile, "--by", "loop", "--top", 0, "--focus", "walks", env={"COLUMNS": 70}
    )
    assert "strided, run-time stride, indirect" in narrow.stdout
    assert "stride 96 B" in sonde("annotate", "--asm", "walks", profile).stdout
    text = " ".join(sonde("annotate", "through_memory", profile).stdout.split())
    assert found["through_memory"]["diagnosis"] in text
    assert (
        sonde_json("annotate", "walks", profile)["loops"][0]["accesses"]
        == found["walks"]["accesses"]
    )


@pytest.mark.parametrize("flags", ["gcc", "gcc -O3 -no-pie -fno-pie", "clang"])
def test_a_loop_is_whole_and_has_one_name_under_both_engines(build, flags):
    compiler, *flags = flags.split()
    built = build("scattered.c", "-fopenmp", *flags, compiler=compiler)
    program = Path(shutil.copy(built, "scattered")).resolve()
    profiles = [
        record("counts", "--exact", program, 10),
        record("samples", "--rate", 4000, program, 8000),
    ]
    program.unlink()
    marks = ("two switches", "a cold part", "shared out", "vectorised")
    lines = {mark: line_of(SCATTERED, f"/* {mark} */") for mark in marks}
    for profile in profiles:
        rows = [row for row in loops(profile, program) if row["function"] != "main"]
        assert {row["line"] for row in rows} == set(lines.values())
        for function, mark in (("switches", "two switches"), ("unlikely", "a cold part")):
            inside = sum(row["self"] for row in rows if row["line"] == lines[mark])
            assert inside > 0.95 * functions(profile)[function]["self"]
        assert {tuple(row["callees"]) for row in rows if row["line"] == lines["a cold part"]} == {
            ("rare",)
        }
