"""What sonde adds to one MPI call, and to a real run on two ranks.

Usage: bench/mpi.py [calls | openfoam [ROUNDS]]
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from harness import ROOT, SONDE, Command, case, fresh, measure, print_table
from turns import SLOWDOWN_HEADINGS, bare_clock, describe_slowdowns

OPENFOAM_STEPS = "600"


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


def time_openfoam(rounds: int) -> None:
    measure(case("openfoam", "true"))
    settings = {"NP": "2", "STEPS": OPENFOAM_STEPS}
    profilers: dict[str, Callable[[], Command]] = {"sonde": recorder, "The clock alone": bare_clock}
    print_table(SLOWDOWN_HEADINGS, describe_slowdowns(on_two_ranks, profilers, settings, rounds))


if __name__ == "__main__":
    if sys.argv[1:2] != ["openfoam"]:
        time_calls()
    if sys.argv[1:2] != ["calls"]:
        time_openfoam(int(sys.argv[2]) if len(sys.argv) > 2 else 5)
