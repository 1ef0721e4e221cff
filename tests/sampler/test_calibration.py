"""The printed 95% interval against what programs of awkward shapes measured themselves.

A case whose first run lies within the interval is done; any other is judged by five fresh runs.
SONDE_CALIBRATION_RUNS=100 with pytest's -s gives the table of docs/benchmarks/sampler.md.
"""

import math
import os

import pytest

from harness import ROOT, SONDE, functions, need, run, sonde_json

DENY = ROOT / "tests" / "transparency" / "programs" / "deny.c"
IS_QUICK = "SONDE_CALIBRATION_RUNS" not in os.environ
RUNS = int(os.environ.get("SONDE_CALIBRATION_RUNS", 5))
SHAPES = [
    "threads",
    "crowd",
    "mixed-crowd",
    "processes",
    "bursts",
    "paced",
    "paced-calls",
    "calls",
    "faults",
]
# In these, `first` spends time in the kernel, which may be marked as such instead of placed.
KERNEL_SHAPES = ["paced-calls", "calls", "faults", "processes"]


def prefix_for(clock, build):
    if clock == "timers":
        return [build(DENY), "perf_event_open"]
    return [need("setarch"), "--uname-2.6"] if clock == "old-kernel" else []


def misses_in_errors(profile, truths, shape, clock):
    """How far each function's figure is from the truth, in units of its printed error."""
    rows = functions(profile)
    unplaced = rows.get("[kernel]", {"self": 0})["self"] if shape in KERNEL_SHAPES else 0
    if clock == "timers":
        unplaced += rows.get("[not sampled]", {"self": 0})["self"]
    misses = {}
    for name, truth in truths.items():
        if name in rows:
            (row,) = sonde_json("callers", name, profile)["rows"]
            shown, error = row["inclusive"], row["inclusive_error"]
        else:
            shown, error = 0, max(row["self_error"] for row in rows.values())
        allowed = unplaced if name == "first" or clock == "timers" else 0
        misses[name] = (max(shown - truth, 0) + min(shown + allowed - truth, 0)) / error
    return misses


def test_a_crowd_at_the_top_rate_adds_up_to_its_time(build):
    program = build("calibration.c", "-pthread", "-fno-optimize-sibling-calls")
    run(SONDE, "record", "-q", "-o", "p", "--rate", 20000, program, "crowd", 0.3)
    assert not [text for text in sonde_json("report", "p")["warnings"] if "is wide" in text]


@pytest.mark.parametrize("clock", ["perf", "timers", "old-kernel"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_interval_holds_the_truth(build, shape, clock):
    program = build("calibration.c", "-pthread", "-fno-optimize-sibling-calls")
    # Ticks need a while to show that a program keeps step with them.
    seconds = 1 if shape.startswith("paced") and clock == "timers" else 0.3

    def misses_of_run(profile):
        record = [SONDE, "record", "-q", "-o", profile, program, shape, seconds]
        output = run(*prefix_for(clock, build), *record).stdout
        truths = {name: float(value) for name, value in map(str.split, output.splitlines())}
        assert truths.keys() == {"first", "second"}
        return misses_in_errors(profile, truths, shape, clock)

    if IS_QUICK and all(abs(miss) <= 1 for miss in misses_of_run("first").values()):
        return
    runs = [misses_of_run(number) for number in range(RUNS)]
    for name in ("first", "second"):
        held = sum(abs(each[name]) <= 1 for each in runs)
        bias = sum(each[name] for each in runs) / RUNS
        print(f"| {shape} | {clock} | {name} | {held} of {RUNS} | {bias:+.2f} |")
        # An error is two standard deviations. A few runs can only show a bias, by their mean.
        assert abs(bias) < max(2.25 / math.sqrt(RUNS), 0.35), name
        assert held >= 0.9 * RUNS or RUNS < 100, name
