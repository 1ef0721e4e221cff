"""sonde diff: on counts known on paper, and on real samples."""

import random
from pathlib import Path

import pytest

from harness import record, sonde, sonde_json

BEFORE = """creator: callgrind-3.19.0
cmd: ./old/model
events: Ir Dr
ob=/old/model
fl=/old/main.c
fn=main
1 100
cfn=solve.constprop.0
calls=2 10
2 700
cfn=setup
calls=1 20
3 50
fn=solve.constprop.0
10 300
cob=/usr/lib/libblas.so.3.10
cfi=???
cfn=dgemm_
calls=4 0
11 400
fn=setup
20 50
fl=/old/a.c
fn=helper
1 60
fl=/old/b.c
fn=helper
1 90
ob=/usr/lib/libblas.so.3.10
fl=???
fn=dgemm_
0 400
totals: 1000
"""
AFTER = (
    BEFORE.replace("/old/", "/new/")
    .replace("model", "model2")
    .replace("/usr/lib/libblas.so.3.10", "/opt/libblas.so.3.11")
    .replace("constprop.0", "isra.3")
    .replace("setup", "prepare")
    .replace("calls=4 0\n11 400", "calls=6 0\n11 600")
    .replace("0 400", "0 600")
    .replace("2 700", "2 900")
    .replace("1000", "1200")
)


def write_pair(before, after):
    Path("before").write_text(before)
    Path("after").write_text(after)
    return "before", "after"


def test_functions_are_matched_across_rebuilds_moves_and_clones():
    diff = sonde_json("diff", *write_pair(BEFORE, AFTER))
    assert (diff["total_before"], diff["total_after"], diff["significant"]) == (1000, 1200, True)
    keys = ("before", "after", "inclusive_before", "inclusive_after", "significant", "presence")
    assert sorted((row["function"], *(row[key] for key in keys)) for row in diff["rows"]) == [
        ("dgemm", 400, 600, 400, 600, True, "both"),
        ("helper", 60, 60, 60, 60, False, "both"),
        ("helper", 90, 90, 90, 90, False, "both"),
        ("main", 100, 100, 850, 1050, False, "both"),
        ("prepare", 0, 50, 0, 50, True, "new"),
        ("setup", 50, 0, 50, 0, True, "gone"),
        ("solve", 300, 300, 700, 900, False, "both"),
    ]
    top = diff["rows"][0]
    assert (top["calls_before"], top["calls_after"]) == (4, 6)
    assert (top["share_before"], top["share_after"]) == (0.4, 0.5)


def test_the_text_shows_only_what_differs():
    text = sonde("diff", *write_pair(BEFORE, AFTER)).stdout
    assert "+200 (+20.0%)" in text
    assert "4 → 6" in text
    assert "helper" not in text
    assert "No function changed." in sonde("diff", "before", "before").stdout


def test_parallel_regions_are_matched_after_their_lines_moved():
    def regions(first, second):
        return f"events: Ir\nfn=f [OpenMP line {first}]\n0 1\nfn=f [OpenMP line {second}]\n0 20\n"

    rows = sonde_json("diff", *write_pair(regions(9, 20), regions(20, 31)))["rows"]
    assert [(row["before"], row["after"]) for row in rows] == [(20, 20), (1, 1)]


def test_stripped_functions_are_matched_by_library_and_address():
    text = "events: Ir\nob=lib{}\nfn={}\n0 1\nob=libc.so.6\nfn={}\n0 2\n"
    before = text.format("a.so.1", "0x0000000000001f40", "0x10")
    rows = sonde_json("diff", *write_pair(before, text.format("a.so.1.2", "0x1f40", "0x1f40")))
    assert sorted((row["before"], row["after"]) for row in rows["rows"]) == [(0, 2), (1, 1), (2, 0)]


@pytest.mark.parametrize(
    ("order", "limit", "status"),
    [(1, "19.9", 3), (1, "20", 0), (1, "0%", 3), (-1, "0", 0), (1, "much", 2)],
)
def test_the_gate(order, limit, status):
    paths = write_pair(BEFORE, AFTER)[::order]
    assert sonde("diff", *paths, "--fail-over", limit, check=False).returncode == status


def test_the_metric_must_be_in_both():
    write_pair(BEFORE, "events: Ticks Dr\nfn=main\n0 1 2\n")
    assert sonde_json("diff", "before", "after")["metric"] == "Dr"
    assert "after: " in sonde("diff", "before", "after", "-m", "Ir", check=False).stderr
    write_pair(BEFORE, "events: Ticks\nfn=main\n0 1\n")
    result = sonde("diff", "before", "after", check=False)
    assert result.returncode == 1
    assert "no metric in common" in result.stderr


def test_random_profiles_lose_and_invent_nothing():
    generator = random.Random(6)
    for _ in range(10):
        texts, totals = [], []
        for _ in range(2):
            costs = [generator.randrange(1, 99) for _ in range(30)]
            places = [[generator.choice("abc") for _ in range(3)] for _ in costs]
            lines = (
                "ob=lib{}.so\nfl={}.c\nfn={}\n1 {}\n".format(*place, cost)
                for place, cost in zip(places, costs, strict=True)
            )
            texts.append("events: Ir\n" + "".join(lines))
            totals.append(sum(costs))
        rows = sonde_json("diff", *write_pair(*texts))["rows"]
        assert [sum(row[side] for row in rows) for side in ("before", "after")] == totals
        assert not any(row["significant"] for row in sonde_json("diff", "after", "after")["rows"])


def test_only_a_real_change_exceeds_the_noise(build):
    program = build("timed.c")
    first, again = (record(name, program, 1) for name in ("first", "again"))
    slower = record("slower", program, 6)

    def significant(before, after):
        """Time in the kernel does change, with how often other programs take the processor."""
        rows = sonde_json("diff", before, after, "--no-inline")["rows"]
        return {row["function"] for row in rows if row["significant"] and row["module"] == "timed"}

    assert significant(first, again) == set()
    assert significant(first, slower) == {"varying"}


def test_a_narrow_terminal_still_shows_what_changed_in_a_caller():
    caller = "a_caller_with_a_rather_long_name"
    text = "events: Ir\nfn={0}\n1 1000\ncfn=leaf\ncalls=1 1\n1 {1}\nfn=leaf\n1 {1}\n"
    paths = write_pair(text.format(caller, 500_000), text.format(caller, 500_777))
    lines = sonde("diff", *paths, env={"COLUMNS": 80}).stdout.splitlines()
    (row,) = [line for line in lines if "a_caller" in line]
    assert "+777" in row


def test_a_function_is_matched_after_its_signature_changed():
    text = "events: Ir\nfn=dot({0})\n0 {1}\nfn=f({0})\n0 1\nfn=f({0}, {0})\n0 2\n"
    paths = write_pair(text.format("Vector", 900), text.format("Vector const&", 300))
    rows = sonde_json("diff", *paths)["rows"]
    assert [rows[0][key] for key in ("function", "before", "after")] == [
        "dot(Vector const&)",
        900,
        300,
    ]
    # Overloads that all changed cannot be told apart.
    assert sorted(row["presence"] for row in rows[1:]) == ["gone", "gone", "new", "new"]
