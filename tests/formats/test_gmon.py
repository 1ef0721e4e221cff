"""gmon.out files, read by sonde and by gprof."""

import re
import struct
from pathlib import Path

import pytest

from harness import functions, line_of, need, run, sonde, sonde_json

SOURCE = Path(__file__).parent / "programs" / "calls.c"
CALLS = {"middle": 3, "leaf": 35, "factorial": 6, "even": 4, "odd": 4}
STEPS = 10_000_000
# Apart, since gprof splits a bin that two functions share less precisely.
PG = ("-O1", "-pg", "-falign-functions=256")


def gprof(program, *files):
    """Self seconds, and seconds with children, by name."""
    text = run(need("gprof"), "-b", "-q", program, *files).stdout
    rows = re.findall(r"(?m)^\[\d+\] +[\d.]+ +([\d.]+) +([\d.]+) +[\d+]* +(\w+)", text)
    return {name: (float(own), float(own) + float(children)) for own, children, name in rows}


def assert_like_gprof(program, *files):
    rows, expected = functions(*files, "--exe", program), gprof(program, *files)
    assert expected["leaf"][0] > 0
    for name in ("main", "middle", "leaf", "factorial"):
        # gprof prints hundredths.
        assert (rows[name]["self"], rows[name]["inclusive"]) == pytest.approx(
            expected[name], abs=0.0201
        )
    assert {name: rows[name]["calls"] for name in CALLS} == {
        name: calls * len(files) for name, calls in CALLS.items()
    }


@pytest.mark.parametrize("flags", ["-pie", "-no-pie", "-m32 -pie", "-m32 -no-pie", "-O0 -static"])
def test_times_and_calls_agree_with_gprof(build, flags):
    program = build("calls.c", *PG, *flags.split())
    try:
        run(program, STEPS)
    except OSError:
        pytest.skip("this kernel does not run 32-bit programs")
    assert_like_gprof(program, "gmon.out")
    callers = sonde_json("callers", "leaf", "gmon.out", "--exe", program)["rows"]
    assert {row["line"]: row["calls"] for row in callers} == {
        line_of(SOURCE, "from middle"): 30,
        line_of(SOURCE, "from main"): 5,
    }


def test_a_file_per_rank_is_summed(build):
    program = build("calls.c", *PG)
    for rank in range(2):
        run(program, STEPS, env={"GMON_OUT_PREFIX": f"gmon_{rank}.out"})
    files = sorted(Path().glob("gmon_*"))
    assert_like_gprof(program, *files)
    rows = sonde_json("report", *files, "--exe", program, "--by", "rank,function")["rows"]
    assert {row["rank"]: row["calls"] for row in rows if row["function"] == "leaf"} == {
        0: 35,
        1: 35,
    }
    run(need("gprof"), "-s", program, *files)
    assert functions("gmon.sum", "--exe", program)["leaf"]["calls"] == 70


def test_a_parallel_region_is_charged_to_its_function(build):
    program = build("region.c", *PG, "-fopenmp")
    run(program)
    report = sonde_json("report", "gmon.out", "--exe", program)
    rows = functions("gmon.out", "--exe", program)
    assert report["rows"][0]["function"].startswith("compute [OpenMP")
    assert report["total"] > 0
    assert rows["main"]["inclusive"] == rows["compute"]["inclusive"] == report["total"]
    assert "shared libraries" in report["warnings"][0]
    # gprof samples a hundred times a second, and takes no stacks.
    info = sonde("info", "gmon.out", "--exe", program).stdout
    assert re.search(rf"(?m)^Samples +{round(100 * report['total']):,}$", info)


def test_a_tree_passes_through_a_cycle(build):
    program = build("cycle.c", *PG)
    run(program)
    heavy = functions("gmon.out", "--exe", program)["heavy"]["self"]
    tree = {
        row["function"]: row for row in sonde_json("tree", "gmon.out", "--exe", program)["rows"]
    }
    assert [tree[name]["depth"] for name in ("main", "even", "odd", "heavy")] == [0, 1, 2, 3]
    assert tree["heavy"]["self"] == pytest.approx(heavy, rel=0.01)


@pytest.fixture
def small(build):
    program = build("calls.c", *PG)
    run(program)
    return program


@pytest.mark.parametrize("other", ["-O0 -pg", "-O1", "-O1 -pg -m32", "-O1 -pg -static"])
def test_another_build_is_noticed(build, small, other):
    result = sonde("report", "gmon.out", "--exe", build("calls.c", *other.split()), check=False)
    assert result.returncode == 1
    assert "was not written by" in result.stderr


def test_the_executable_is_asked_for(small):
    for arguments, complaint in (((), "--exe PROGRAM"), (("--exe", SOURCE), "not an ELF program")):
        result = sonde("report", "gmon.out", *arguments, check=False)
        assert result.returncode == 1
        assert complaint in result.stderr


def test_truncated_and_damaged_files(small):
    data = Path("gmon.out").read_bytes()
    arc = struct.calcsize("<BQQI")
    whole = sum(row["calls"] or 0 for row in functions("gmon.out", "--exe", small).values())
    Path("cut").write_bytes(data[:-2])
    report = sonde_json("report", "cut", "--exe", small)
    assert "truncated" in report["warnings"][0]
    lost = struct.unpack("<BQQI", data[-arc:])[3]
    assert sum(row["calls"] or 0 for row in report["rows"]) == whole - lost

    Path("bad").write_bytes(data[:-arc] + b"\x09" + data[1 - arc :])
    result = sonde("report", "bad", "--exe", small, check=False)
    assert result.returncode == 1
    assert f"damaged before byte {len(data) - arc + 1}" in result.stderr
