"""What sonde adds to one parallel region and to one barrier, on two threads.

Usage: bench/openmp.py [ROUNDS]
"""

import statistics
import sys
from pathlib import Path

from harness import ROOT, SONDE, Command, fresh, measure, print_table
from turns import run_in_turns

SOURCE = ROOT / "tests" / "openmp" / "programs" / "short_regions.c"
RUNTIMES = {"libgomp": "gcc", "libomp": "clang"}
BARRIERS = 20
BOUND_AND_SPINNING = {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true"}
# The arguments of the program: regions, additions in each, and barriers in each.
SHAPES = {
    "An empty region": (3_000_000, 0, 0),
    "A region of about 5 µs": (600_000, 4_500, 0),
    "A barrier": (400_000, 0, BARRIERS),
}


def recorder(name: str, *options: str) -> Command:
    return [SONDE, "record", "-q", *options, "-o", fresh(name)]


def nanoseconds(program: Path, shape: tuple[int, int, int]) -> list[float]:
    """Per construct: native, and what is added with next to no sampling and by default."""
    prefixes = [[], recorder("hooks.sonde", "--rate", "10"), recorder("openmp.sonde")]
    commands: list[Command] = [[*prefix, program, *map(str, shape)] for prefix in prefixes]
    native, *recorded = run_in_turns(commands, BOUND_AND_SPINNING)
    constructs = shape[0] * (shape[2] + 1)
    return [
        1e9 * seconds / constructs for seconds in (native, *(each - native for each in recorded))
    ]


def main(rounds: int) -> None:
    rows = []
    for runtime, compiler in RUNTIMES.items():
        program = fresh("short_regions")
        measure([compiler, "-O2", "-g", "-fopenmp", SOURCE, "-o", program])
        for name, shape in SHAPES.items():
            columns = zip(*(nanoseconds(program, shape) for _ in range(rounds)), strict=True)
            times = map(statistics.median, columns)
            rows.append([runtime, name, *(f"{time:.0f} ns" for time in times)])
    print_table(["Runtime", "Construct", "Native", "Added by the hooks", "With sampling"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
