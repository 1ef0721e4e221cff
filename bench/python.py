"""What Python's frames cost, and whether their shares are those that the script measured.

Arguments: the interpreter, which needs NumPy and mpi4py; and about how many seconds a run takes.
"""

import json
import subprocess
import sys

from harness import ROOT, SONDE, Command, fresh, measure, print_table, share_a_core

PYTHON = sys.argv[1] if len(sys.argv) > 1 else "/usr/bin/python3"
SECONDS = float(sys.argv[2]) if len(sys.argv) > 2 else 7
SCRIPT: Command = ["env", "OPENBLAS_NUM_THREADS=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self"]
KINDS = ("loops", "calls", "generators", "syntax_trees", "arrays", "messages")


def script(kind: str, rounds: int, *recorder: str) -> Command:
    return [
        *SCRIPT,
        *recorder,
        PYTHON,
        ROOT / "bench" / "programs" / "script.py",
        kind,
        str(rounds),
    ]


def recorder(profile: object) -> list[str]:
    return [str(SONDE), "record", "-q", "-o", str(profile)]


def spent(output: str) -> dict[str, float]:
    return dict(json.loads(output.splitlines()[-1]))


def rounds_for(kind: str) -> int:
    """The difference between two short runs leaves out the imports."""
    few, more = (sum(spent(measure(script(kind, count)).output).values()) for count in (1, 21))
    return round(SECONDS * 20 / (more - few))


def overhead() -> None:
    rows = []
    for kind in KINDS:
        rounds = rounds_for(kind)
        commands = [script(kind, rounds), script(kind, rounds, *recorder(fresh("python.sonde")))]
        plain, recorded = (spent(run.output)[kind] for run in share_a_core(commands))
        rows.append([kind, f"{plain:.1f} s", f"{recorded / plain - 1:+.1%}"])
    print_table(["Work", "Without sonde", "Sampled"], rows)


def shares() -> None:
    profile = fresh("python.sonde")
    measured = spent(measure(script("all", rounds_for("all"), *recorder(profile))).output)
    reading: Command = [SONDE, "report", profile, "--mine", "--format", "json"]
    report = json.loads(subprocess.run(reading, capture_output=True, check=True).stdout)
    found = {row["function"]: row for row in report["rows"] if row["function"] in measured}
    total = sum(row["inclusive"] for row in found.values())
    rows = []
    for kind, seconds in measured.items():
        shares = (seconds / sum(measured.values()), found[kind]["inclusive"] / total)
        rows.append(
            [
                kind,
                *(f"{share:.1%}" for share in shares),
                f"±{found[kind]['inclusive_error'] / total:.1%}",
            ]
        )
    print_table(["Work", "By the script's clock", "By sonde", "Stated error"], rows)


if __name__ == "__main__":
    overhead()
    shares()
