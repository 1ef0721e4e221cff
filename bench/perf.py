"""How fast sonde reports perf's file of the OpenFOAM case, beside perf report.

Usage: bench/perf.py
"""

from functools import partial
from pathlib import Path

from harness import SONDE, Measurement, alternate, case, fresh, measure, megabytes, print_table

ROUNDS = 3


def record(rate: int) -> Path:
    data = fresh(f"perf-{rate}.data")
    options = ("-q", "-F", str(rate), "--call-graph", "dwarf", "-o", data)
    measure(case("openfoam", "perf", "record", *options))
    return data


def describe(tool: str, rate: int, data: Path, result: Measurement) -> list[str]:
    times = (f"{result.seconds:.2f} s", f"{result.cpu_seconds:.2f} s")
    return [f"`{tool} report`", f"{rate} Hz", f"{megabytes(data):.1f} MB", *times]


def main() -> None:
    files = {rate: record(rate) for rate in (500, 4000)}
    rows = []
    for rate, data in files.items():
        result = alternate({"sonde": partial(measure, [SONDE, "report", data])}, ROUNDS)["sonde"]
        rows.append(describe("sonde", rate, data, result))
    # At its default rate of 4000 Hz, perf report takes minutes.
    result = measure(["perf", "report", "--stdio", "-i", files[500]])
    rows.append(describe("perf", 500, files[500], result))
    print_table(["Command", "Rate", "File", "Elapsed", "Processor time"], rows)


if __name__ == "__main__":
    main()
