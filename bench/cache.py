"""Cache simulation beside Callgrind: whole-command time and memory, and agreement of the events.

Usage: python3 bench/cache.py [ROUNDS [CASE...]]     One round of all cases takes four minutes.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

from callgrind import run
from harness import CASES, SCRATCH, SONDE, Measurement, alternate, case, fresh, measure, print_table

FULL = ("--dump-instr=yes", "--simulate-cache=yes", "--collect-jumps=yes")
# Valgrind reads the caches from CPUID and sonde from the kernel, so both are told.
GEOMETRY = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=33554432,16,64"]
# Valgrind hides AVX-512, so these libraries choose other code under it.
DISPATCHING = ("libc.so", "libm.so", "libopenblas", "libfftw", "ld-linux")


def run_into(name: str, tool: str, output: Path) -> Measurement:
    result = run(tool, name, (*FULL, *GEOMETRY))
    (SCRATCH / "callgrind" / "out").replace(output)
    return result


def self_costs(profile: Path, metric: str) -> dict[str, int]:
    """By function, the costliest first; only named code that is the same under both tools."""
    command = [str(SONDE), "report", str(profile), "--no-inline", "--format=json", "-m", metric]
    costs: dict[str, int] = {}
    for row in json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["rows"]:
        if "0x" not in row["function"] and not (row["module"] or "").startswith(DISPATCHING):
            costs[row["function"]] = costs.get(row["function"], 0) + row["self"]
    return costs


def worst_difference(own: Path, peer: Path, metrics: list[str]) -> str:
    """Over the ten hottest functions: the largest difference, and that function's count."""
    hottest = list(self_costs(peer, "Ir"))[:10]
    tables = [[self_costs(profile, metric) for metric in metrics] for profile in (own, peer)]
    pairs = [[sum(each.get(name, 0) for each in table) for table in tables] for name in hottest]
    ours, theirs = max(pairs, key=lambda pair: abs(pair[0] - pair[1]) / max(pair[1], 1))
    return "equal" if ours == theirs else f"{ours / max(theirs, 1) - 1:+.2%} of {theirs:,}"


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    speeds, agreements = [], []
    for name in sys.argv[2:] or CASES:
        own, peer = fresh(f"{name}.sonde.out"), fresh(f"{name}.callgrind.out")
        measure(case(name))
        results = alternate(
            {
                "native": partial(measure, case(name)),
                "sonde": partial(run_into, name, "sonde", own),
                "callgrind": partial(run_into, name, "valgrind", peer),
            },
            rounds,
        )
        native, sonde, callgrind = results.values()
        speeds.append(
            [
                name,
                f"{sonde.seconds / native.seconds:.1f}×",
                f"{callgrind.seconds / native.seconds:.0f}×",
                f"{callgrind.seconds / sonde.seconds:.1f}×",
                f"{sonde.peak_megabytes:.0f} MB",
                f"{callgrind.peak_megabytes:.0f} MB",
            ]
        )
        groups = [["Dr"], ["Dw"], ["D1mr", "D1mw"], ["DLmr", "DLmw"]]
        agreements.append([name, *(worst_difference(own, peer, group) for group in groups)])
    print_table(["Case", "sonde", "Callgrind", "Faster by", "Memory", "Callgrind's"], speeds)
    print_table(["Worst of ten functions", "Dr", "Dw", "D1 misses", "LL misses"], agreements)


if __name__ == "__main__":
    main()
