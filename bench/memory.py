"""What record --memory costs, and whether it agrees with heaptrack.

Usage: bench/memory.py [ROUNDS]
"""

import json
import os
import re
import statistics
import subprocess
import sys
from typing import Any

from harness import (
    ROOT,
    SCRATCH,
    SONDE,
    Command,
    fresh,
    measure,
    print_table,
    program,
    share_a_core,
)

TOOLS = ("native", "sonde", "sonde --memory", "heaptrack")
UNITS = {"B": 1, "K": 1e3, "M": 1e6, "G": 1e9}
CALLS = 20_000_000
HEAPTRACK_CALLS = 1_000_000
LIVE_BLOCKS = 10_000_000


def prefix(tool: str) -> Command:
    if tool == "heaptrack":
        for old in SCRATCH.glob("heaptrack.*"):
            old.unlink()
        return ["heaptrack", "-o", SCRATCH / "heaptrack"]
    return [] if tool == "native" else [SONDE, "record", "-q", "-o", fresh(tool), *tool.split()[1:]]


def read(command: str, tool: str) -> Any:
    words: Command = [SONDE, command, SCRATCH / tool, "--format", "json"]
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)


def program_seconds(tool: str) -> float:
    (row,) = read("info", tool)["rows"]
    return float(row["user_time"] + row["system_time"])


def medians(rounds: list[list[float]]) -> list[str]:
    return [f"{statistics.median(column):.3f}" for column in zip(*rounds, strict=True)]


def number_after(label: str, text: str) -> float:
    match = re.search(rf"^{label} ([\d.]+)([BKMG]?)", text, re.M)
    assert match
    return float(match[1]) * UNITS.get(match[2], 1)


def time_pairs(rounds: int) -> None:
    def command(tool: str, live: int) -> Command:
        calls = HEAPTRACK_CALLS if tool == "heaptrack" else CALLS
        return [*prefix(tool), program("allocations"), str(calls), str(live)]

    rows = []
    for live in (1, 10_000):
        runs = [share_a_core([command(tool, live) for tool in TOOLS]) for _ in range(rounds)]
        native, *others = (
            statistics.median(number_after("pair", each.output) for each in column)
            for column in zip(*runs, strict=True)
        )
        added = [f"{each - native:+.1f} ns" for each in others]
        rows.append([f"{live:,}", f"{native:.1f} ns", *added])
    print_table(["A small `malloc` and `free`, with live blocks", *TOOLS], rows)


def time_openfoam(rounds: int) -> None:
    def command(tool: str) -> Command:
        folder = SCRATCH / f"openfoam-{TOOLS.index(tool)}"
        return [ROOT / "bench" / "cases" / "openfoam.sh", folder, *prefix(tool)]

    os.environ["STEPS"] = "120"
    for index in range(len(TOOLS)):
        measure([ROOT / "bench" / "cases" / "openfoam.sh", SCRATCH / f"openfoam-{index}", "true"])
    wholes, programs = [], []
    for _ in range(rounds):
        native, *others = (each.cpu_seconds for each in share_a_core(list(map(command, TOOLS))))
        wholes.append([seconds / native for seconds in others])
        programs.append([program_seconds(tool) / native for tool in TOOLS[1:3]])
    rows = [["The program", *medians(programs), ""], ["With the profiler", *medians(wholes)]]
    print_table(["OpenFOAM's processor time over native", *TOOLS[1:]], rows)

    ours = read("memory", "sonde --memory")
    theirs = measure(["heaptrack_print", "-n", "0", *SCRATCH.glob("heaptrack.*")]).output
    peak = number_after("peak heap memory consumption:", theirs)
    calls = number_after("calls to allocation functions:", theirs)
    estimate = f"{ours['peak_heap'] / 1e6:.2f} ±{ours['peak_error'] / 1e6:.2f} MB"
    print_table(
        ["OpenFOAM", *TOOLS[2:]],
        [
            ["Peak", estimate, f"{peak / 1e6:.2f} MB"],
            ["Calls", f"{ours['allocations']:,}", f"{calls:,.0f}"],
        ],
    )


def weigh_live_blocks() -> None:
    command: Command = [program("allocations"), str(LIVE_BLOCKS), str(LIVE_BLOCKS)]
    native = measure(command).peak_megabytes * 2**20
    measure([*prefix("sonde --memory"), *command])
    ours = read("memory", "sonde --memory")
    # The sizes' mean is 44 bytes, and each has a pointer to it.
    truth = LIVE_BLOCKS * (44 + 8)
    row = [
        f"{(ours['peak_resident'] - native) / 1e6:.1f} MB",
        f"{ours['peak_heap'] / 1e6:.1f} ±{ours['peak_error'] / 1e6:.1f} MB",
        f"{truth / 1e6:.1f} MB",
    ]
    print_table(["Added, with ten million live blocks", "Their peak", "On paper"], [row])


if __name__ == "__main__":
    round_count = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    time_pairs(round_count)
    time_openfoam(round_count)
    weigh_live_blocks()
