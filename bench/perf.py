"""How fast sonde reports perf's file of the OpenFOAM case, beside perf report.

Usage: bench/perf.py
"""

from functools import partial

from harness import SONDE, alternate, case, fresh, measure, megabytes, print_table

ROUNDS = 3
RECORDINGS = ("-F 500 --call-graph dwarf", "-F 4000 --call-graph dwarf")


def compare(options: str) -> list[str]:
    data = fresh("perf.data")
    measure(case("openfoam", "perf", "record", "-q", *options.split(), "-o", data))
    ours = alternate({"sonde": partial(measure, [SONDE, "report", data])}, ROUNDS)["sonde"]
    theirs = measure(["perf", "report", "--stdio", "-i", data])
    times = [f"{each.seconds:.2f} s ({each.cpu_seconds:.2f} s)" for each in (ours, theirs)]
    return [f"`{options}`", f"{megabytes(data):.0f} MB", *times]


def main() -> None:
    headings = ["`perf record`", "Size", "`sonde report` (processor)", "`perf report` (processor)"]
    print_table(headings, [compare(options) for options in RECORDINGS])


if __name__ == "__main__":
    main()
