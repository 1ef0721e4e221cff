"""What Python's frames cost, and whether their shares are those that the script measured.

Arguments: the seconds of one run, the number of runs, and an interpreter with NumPy and mpi4py.
"""

import json
import math
import statistics
import subprocess
import sys
from pathlib import Path

from harness import ROOT, SONDE, Command, fresh, measure, print_table, share_a_core

DEFAULTS = ["10", "5", "/usr/bin/python3"]
SECONDS, RUNS, PYTHON = [*sys.argv[1:], *DEFAULTS[len(sys.argv) - 1 :]]
SETTINGS: Command = ["env", "OPENBLAS_NUM_THREADS=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self"]

Times = dict[str, float]


def script(rounds: int, *recorder: str | Path) -> Command:
    return [*SETTINGS, *recorder, PYTHON, ROOT / "bench" / "programs" / "script.py", str(rounds)]


def times_in(output: str) -> Times:
    return dict(json.loads(output.splitlines()[-1]))


def print_overhead(pairs: list[list[Times]]) -> None:
    def row(name: str, kinds: list[str]) -> list[str]:
        slower = [
            sum(sampled[kind] for kind in kinds) / sum(plain[kind] for kind in kinds) - 1
            for plain, sampled in pairs
        ]
        return [name, f"{statistics.median(slower):.1%}", f"{min(slower):.1%} to {max(slower):.1%}"]

    kinds = list(pairs[0][0])
    rows = [*(row(kind, [kind]) for kind in kinds), row("All", kinds)]
    print_table(["Work", "Slower by", "Range"], rows)


def print_shares(profile: Path, measured: Times) -> None:
    reading: Command = [SONDE, "report", profile, "--mine", "--format", "json"]
    rows = json.loads(subprocess.run(reading, capture_output=True, check=True).stdout)["rows"]
    found = {row["function"]: row["inclusive"] for row in rows if row["function"] in measured}
    reading = [SONDE, "info", profile, "--format", "json"]
    info = json.loads(subprocess.run(reading, capture_output=True, check=True).stdout)
    samples = info["samples"] * sum(found.values()) / info["total"]
    table = []
    for kind, seconds in measured.items():
        share = seconds / sum(measured.values())
        error = 1.96 * math.sqrt(share * (1 - share) / samples)
        table.append(
            [kind, f"{share:.1%}", f"{found[kind] / sum(found.values()):.1%}", f"±{error:.1%}"]
        )
    print_table(["Work", "By the script's clock", "By sonde", "Sampling error"], table)


def main() -> None:
    rounds = round(float(SECONDS) * 10 / sum(times_in(measure(script(10)).output).values()))
    pairs = []
    for _ in range(int(RUNS)):
        profile = fresh("python.sonde")
        commands = [script(rounds), script(rounds, SONDE, "record", "-q", "-o", profile)]
        pairs.append([times_in(run.output) for run in share_a_core(commands)])
    print_overhead(pairs)
    print_shares(profile, pairs[-1][1])


if __name__ == "__main__":
    main()
