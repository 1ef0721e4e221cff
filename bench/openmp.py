"""What sonde adds to one parallel region and to one barrier, on two threads.

Usage: bench/openmp.py [ROUNDS]
"""

import statistics
import sys
from pathlib import Path

from harness import ROOT, SONDE, Command, fresh, measure, print_table

SOURCE = ROOT / "tests" / "openmp" / "programs" / "short_regions.c"
RUNTIMES = {"libgomp": "gcc", "libomp": "clang"}
BARRIERS = 20
RATES = (None, 10, 500)  # Native, next to no sampling, and the default.
# The arguments of the program: regions, additions in each, and barriers in each.
SHAPES = {
    "An empty region": (200_000, 0, 0),
    "A region of about 5 µs": (150_000, 4_500, 0),
    "A barrier": (20_000, 0, BARRIERS),
}


def nanoseconds(program: Path, shape: tuple[int, int, int], rate: int | None) -> float:
    recorder: Command = [SONDE, "record", "-q", "--rate", str(rate), "-o", fresh("openmp.sonde")]
    command = [*(recorder if rate else []), program, *map(str, shape)]
    output = measure(command, {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true"}).output
    return float(output) / (shape[2] + 1)


def main(rounds: int) -> None:
    rows = []
    for runtime, compiler in RUNTIMES.items():
        program = fresh("short_regions")
        measure([compiler, "-O2", "-g", "-fopenmp", SOURCE, "-o", program])
        for name, shape in SHAPES.items():
            turns = [
                {rate: nanoseconds(program, shape, rate) for rate in RATES} for _ in range(rounds)
            ]
            native, hooks, sampled = (
                statistics.median(turn[rate] for turn in turns) for rate in RATES
            )
            times = (native, hooks - native, sampled - native)
            rows.append([runtime, name, *(f"{time:.0f} ns" for time in times)])
    print_table(["Runtime", "Construct", "Native", "Added by the hooks", "With sampling"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
