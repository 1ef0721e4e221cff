"""--from, --to and --by time, start-up in the summary, and diff by any key."""

import csv
import json
import math
import re
from pathlib import Path

import pytest

from harness import ROOT, line_of, record, run, seconds_beside_work, sonde, sonde_json
from phases.phasing import phases, ran, recorded, total


@pytest.fixture
def unmarked(build):
    """The profile, the summary, and when start-up, the sleep and the loop ended in the profile."""
    profile, result = recorded(build("unmarked.c"))
    times = [float(word) for word in result.stdout.split()]
    end = sonde_json("report", profile, "--by", "time")["rows"][-1]["to"]
    return profile, result.stderr, [time + end - times[-1] for time in times]


def test_a_window_keeps_what_ran_in_it(unmarked):
    profile, _, (read, slept, _) = unmarked
    own = {"read_input", "step"}
    assert set(ran(profile, "--to", read)) & own == {"read_input"}
    assert set(ran(profile, "--from", slept)) & own == {"step"}
    middle = (read + slept) / 2
    before, after = total(profile, "--to", middle), total(profile, "--from", middle)
    assert (before, after) == pytest.approx((0.25, 0.4), abs=0.03 + seconds_beside_work(profile))
    assert before + after == pytest.approx(total(profile), rel=1e-6)


def test_a_sleep_lies_where_it_was(unmarked):
    profile, _, (read, slept, _) = unmarked
    window = ["--from", read + 0.04, "--to", slept - 0.07]
    report = sonde_json("report", profile, "--metric", "wall", *window)
    assert report["total"] == pytest.approx(report["to"] - report["from"], rel=0.3)
    elapsed = sonde_json("info", profile, *window)["elapsed"]
    assert elapsed == pytest.approx(report["to"] - report["from"], rel=0.01)
    assert not {"read_input", "step"} & set(ran(profile, "--metric", "wall", *window))


def test_rows_of_time_cover_the_run_and_nest(unmarked):
    profile = unmarked[0]
    for metric in ("cpu", "wall"):
        report = sonde_json("report", profile, "--by", "time", "--metric", metric)
        rows = report["rows"]
        assert 10 <= len(rows) <= 20
        assert [row["from"] for row in rows[1:]] == [row["to"] for row in rows[:-1]]
        assert sum(row["self"] for row in rows) == pytest.approx(total(profile, "-m", metric))
    text = sonde("report", profile, "--by", "time,function", "--format", "csv").stdout
    nested = [row for row in csv.DictReader(text.splitlines()) if row["function"] == "physics"]
    assert sum(float(row["inclusive"]) for row in nested) == pytest.approx(ran(profile)["physics"])


def test_a_share_in_a_narrow_window_is_within_its_error(unmarked):
    profile, _, (_, slept, end) = unmarked
    # The shortest window with an eighth of the loop's work, however much the machine stalled.
    ends = (slept + (end - slept) * step / 16 for step in range(2, 16))
    to = next(to for to in ends if total(profile, "--from", slept, "--to", to) > 0.05)
    report = sonde_json("report", profile, "--no-inline", "--from", slept, "--to", to)
    (row,) = [row for row in report["rows"] if row["function"] == "dynamics"]
    share, error = row["self"] / report["total"], row["self_error"] / report["total"]
    assert share == pytest.approx(0.6, abs=2.5 * error + 0.05)


@pytest.mark.parametrize("to", [0.25, 0.625])
def test_errors_widen_in_a_narrow_window(to):
    """In a fresh profile, one tick may weigh as much as ten samples, and widen them further."""
    window = [ROOT / "tests/release/version-3/sampled", "--from", 0.125, "--to", to]
    report, samples = sonde_json("report", *window), sonde_json("info", *window)["samples"]
    (row,) = [row for row in report["rows"] if row["function"] == "work"]
    share, error = row["self"] / report["total"], row["self_error"] / report["total"]
    assert error == pytest.approx(1.96 * math.sqrt(share * (1 - share) / samples), rel=0.15)


def test_exports_honour_a_window(unmarked):
    profile, _, (read, slept, end) = unmarked
    folded = sonde("export", profile, "--to", read, "--to", "folded", "-o", "-").stdout
    assert "read_input" in folded and "dynamics" not in folded
    trace = sonde("export", profile, "--to", "trace", "--from", (slept + end) / 2, "-o", "-").stdout
    assert json.loads(trace) and "dynamics" in trace and "read_input" not in trace


def test_the_summary_says_how_to_leave_start_up_out(unmarked):
    profile, summary, _ = unmarked
    start = re.search(r"start-up took .* --from ([\d.]+)", " ".join(summary.split()))[1]
    kept = ran(profile, "--from", start)
    assert "read_input" not in kept and kept["step"] > 0.3


def test_the_way_to_leave_start_up_out_keeps_every_later_phase(build):
    _, result = recorded(build("two_stages.c"))
    assert "any report with --phase dynamics --phase physics " in " ".join(result.stderr.split())


def test_steps_that_grow_dearer(build):
    profile, result = recorded(build("marked.c", "-pthread"), "dearer")
    assert "start-up" not in result.stderr
    rows = sonde_json("report", profile, "--by", "time")["rows"]
    assert sum(row["entries"] for row in rows) == 40
    assert "Steps grow dearer" in sonde("report", profile, "--by", "time").stdout


def test_what_cannot_be_cut_is_refused_by_name(build, unmarked):
    counted, _ = recorded("--exact", build("marked.c", "-pthread"), "steps")
    old = next((ROOT / "tests/release/version-2").glob("*/*.watched")).parent
    for profile, words, message in [
        (counted, ["--from", 1], "--from needs a sampled profile"),
        (counted, ["--by", "time"], "--by time needs a sampled profile"),
        (counted, ["--phase", "solv"], "'solve'"),
        (old, ["--to", 1], "--to needs to know when"),
        (unmarked[0], ["--phase", "solve"], "--phase-at"),
        (unmarked[0], ["--from", 1000], "past the end"),
        (unmarked[0], ["--from", 2, "--to", 1], "later than --from"),
        (unmarked[0], ["--from", "1:30"], "takes seconds"),
    ]:
        result = sonde("report", profile, *words, check=False)
        assert result.returncode in (1, 2) and message in result.stderr, words
    assert list(phases(old)) == ["start"]


SOURCE = """#include "%s/include/sonde.h"
#define SPIN(n) { long left = n; __asm__ volatile("1: dec %%0; jnz 1b" : "+r"(left) : : "cc"); }
int main(void)
{%s
    SPIN(1000); /* same */
    sonde_phase("second");
    SPIN(%d); /* edited */
    SPIN(4000); /* last */
    return 0;
}
"""


@pytest.fixture
def edited():
    """Two counted runs of a program, with an edit that moves every line."""
    for name, added, passes in (("before", "", 2000), ("after", "\n\n\n    SPIN(50);", 9000)):
        Path("a.c").write_text(SOURCE % (ROOT, added, passes))
        run("gcc", "-O2", "-g", "a.c", "-o", name)
        record(f"{name}.sonde", "--exact", f"./{name}")
    return lambda by: sonde_json("diff", "before.sonde", "after.sonde", "--by", by)["rows"]


def test_diff_follows_lines_through_an_edit_and_takes_every_key(edited):
    lines = {row["line"]: row for row in edited("line") if row["function"] == "main"}
    # A pass is two instructions.
    for mark, before, growth in (("same", 5, 0), ("edited", 7, 14000), ("last", 8, 0)):
        row = lines[line_of("a.c", f"/* {mark} */")]
        assert (row["line_before"], row["after"] - row["before"]) == (before, growth)
    assert lines[line_of("a.c", "SPIN(50)")]["presence"] == "new"
    second = next(row for row in edited("phase") if row["phase"] == "second")
    assert second["after"] - second["before"] == 14000
    loops = [row for row in edited("loop") if row["function"] == "main"]
    assert sorted(row["after"] - row["before"] for row in loops) == [0, 0, 100, 14000]
    for key in ("file", "module", "class", "thread", "rank", "process", "phase,function"):
        rows = edited(key)
        assert {row["presence"] for row in rows} == {"both"}, key
        assert sum(row["after"] for row in rows) == total("after.sonde")
