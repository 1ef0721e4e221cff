"""What sonde adds to one MPI call, and to a real run on two ranks, and the size of its files.

Usage: bench/mpi.py [calls | openfoam [ROUNDS] | size [STEPS]]
"""

import bisect
import itertools
import math
import re
import statistics
import sys
from pathlib import Path

from harness import ROOT, SONDE, Command, case, fresh, measure, print_table
from turns import Runner, finish_in_turns

OPENFOAM_STEPS = "600"
FIVE_MINUTES_OF_STEPS = "18000"
STRETCHES = 25


def recorder() -> list[str | Path]:
    return [SONDE, "record", "-o", fresh("mpi.sonde")]


def call_times(command: Command) -> dict[str, float]:
    lines = re.findall(r"^(MPI_.*): ([\d.]+)$", measure(command).output, re.MULTILINE)
    return {name: float(nanoseconds) for name, nanoseconds in lines}


def time_calls() -> None:
    rows = []
    for implementation in ("openmpi", "mpich"):
        program = fresh("mpi_calls")
        source = ROOT / "bench" / "programs" / "mpi_calls.c"
        measure([f"mpicc.{implementation}", "-O2", "-w", source, "-o", program])
        launcher = [f"mpirun.{implementation}", "-np", "1"]
        native = call_times([*launcher, program])
        sampled = call_times([*launcher, *recorder(), program])
        rows += [
            [implementation, name, f"{time:.0f} ns", f"{sampled[name] - time:.0f} ns"]
            for name, time in native.items()
        ]
    print_table(["MPI", "Calls", "Native, per call", "Added"], rows)


def on_two_ranks(*prefix: str | Path) -> Command:
    return case("openfoam", "mpirun.openmpi", "-np", "2", *prefix)


def seconds_until(runner: Runner, line: float) -> float:
    after = bisect.bisect_left(runner.progress, (line, 0))
    (first, start), (last, end) = runner.progress[after - 1 : after + 1]
    return start + (end - start) * (line - first) / (last - first)


def stretches(runner: Runner, lines: int) -> list[float]:
    """The seconds for equal parts of the solver's output, from the start to the summary's end."""
    marks = [seconds_until(runner, lines * part / STRETCHES) for part in range(1, STRETCHES)]
    return [end - start for start, end in itertools.pairwise([0, *marks, runner.seconds])]


def describe_slowdown(base: list[list[float]], other: list[list[float]]) -> str:
    """Each stretch counts with its median over the rounds, so a stall of the machine does not."""
    by_stretch = list(zip(zip(*base, strict=True), zip(*other, strict=True), strict=True))
    added = [[b - a for a, b in zip(*pair, strict=True)] for pair in by_stretch]
    total = sum(statistics.median(times) for times, _ in by_stretch)
    slowdown = sum(map(statistics.median, added)) / total
    # From the rounds, since a process can be fast or slow for all its life.
    by_round = [statistics.median(each) * STRETCHES / total for each in zip(*added, strict=True)]
    return f"{slowdown:+.1%} ±{statistics.stdev(by_round) / math.sqrt(len(by_round)):.1%}"


def time_openfoam(rounds: int) -> None:
    measure(case("openfoam", "true"))
    settings = {"NP": "2", "STEPS": OPENFOAM_STEPS}
    times: dict[str, list[list[float]]] = {"native": [], "sonde": [], "again": []}
    for number in range(rounds):
        names = list(times)[number % 3 :] + list(times)[: number % 3]
        commands = [on_two_ranks(*(recorder() if name == "sonde" else [])) for name in names]
        runners = finish_in_turns(commands, settings)
        lines = min(runner.progress[-1][0] for runner in runners)
        for name, runner in zip(names, runners, strict=True):
            times[name].append(stretches(runner, lines))
    natives = [
        [statistics.mean(pair) for pair in zip(*both, strict=True)]
        for both in zip(times["native"], times["again"], strict=True)
    ]
    nothing = f"Nothing; it takes {statistics.median(map(math.fsum, natives)):.1f} s"
    print_table(
        ["Under", "Slower by, with its standard error"],
        [
            ["sonde", describe_slowdown(natives, times["sonde"])],
            [nothing, describe_slowdown(times["native"], times["again"])],
        ],
    )


def measure_size(steps: str) -> None:
    profile = fresh("mpi.sonde")
    measure(case("openfoam", "true"))
    command = on_two_ranks(SONDE, "record", "-o", profile)
    (runner,) = finish_in_turns([command], {"NP": "2", "STEPS": steps})
    largest = max(path.stat().st_size for path in profile.glob("*.process"))
    print_table(
        ["Steps", "Elapsed", "Largest rank's file"],
        [[steps, f"{runner.seconds:.0f} s", f"{largest / 1e6:.2f} MB"]],
    )


if __name__ == "__main__":
    part = sys.argv[1] if len(sys.argv) > 1 else None
    if part in (None, "calls"):
        time_calls()
    if part in (None, "openfoam"):
        time_openfoam(max(int(sys.argv[2]), 2) if len(sys.argv) > 2 else 4)
    if part == "size":
        measure_size(sys.argv[2] if len(sys.argv) > 2 else FIVE_MINUTES_OF_STEPS)
