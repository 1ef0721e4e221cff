"""What sonde adds to one parallel region and to one barrier, on two threads.

Usage: bench/openmp.py [ROUNDS]
"""

import statistics
import sys
from pathlib import Path

from harness import ROOT, SONDE, fresh, measure, print_table

SOURCE = ROOT / "tests" / "openmp" / "programs" / "short_regions.c"
RUNTIMES = {"libgomp": "gcc", "libomp": "clang"}
BARRIERS = 20
# The arguments of the program: regions, additions in each, and barriers in each.
SHAPES = {
    "An empty region": (200_000, 0, 0),
    "A region of about 5 µs": (50_000, 8_000, 0),
    "A barrier": (20_000, 0, BARRIERS),
}


def nanoseconds(program: Path, shape: tuple[int, int, int], sampled: bool) -> float:
    recorder: list[str | Path] = [SONDE, "record", "-q", "-o", fresh("openmp.sonde")]
    command = [*(recorder if sampled else []), program, *map(str, shape)]
    output = measure(command, {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true"}).output
    return float(output) / (shape[2] + 1)


def main(rounds: int) -> None:
    rows = []
    for runtime, compiler in RUNTIMES.items():
        program = fresh("short_regions")
        measure([compiler, "-O2", "-g", "-fopenmp", SOURCE, "-o", program])
        for name, shape in SHAPES.items():
            pairs = [
                (nanoseconds(program, shape, False), nanoseconds(program, shape, True))
                for _ in range(rounds)
            ]
            native = statistics.median(pair[0] for pair in pairs)
            added = statistics.median(pair[1] - pair[0] for pair in pairs)
            rows.append([runtime, name, f"{native:.0f} ns", f"{added:.0f} ns"])
    print_table(["Runtime", "Construct", "Native", "Added"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
