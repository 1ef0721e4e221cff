"""How fast sonde reads the exact profile of the OpenFOAM case, alone and as many ranks.

Usage: bench/reading.py [PROFILE]     Without a profile, the case is recorded first.
"""

import sys
from functools import partial
from pathlib import Path
from statistics import median

from harness import (
    SONDE,
    Command,
    alternate,
    case,
    fresh,
    measure,
    megabytes,
    print_table,
    share_a_core,
)

ROUNDS = 3
PAIRS = 9
COPIES = 32


def record() -> Path:
    profile = fresh("openfoam-exact.sonde")
    measure(case("openfoam", SONDE, "record", "--exact", "-o", profile))
    return profile


def multiply(profile: Path) -> Path:
    """As many processes as a job has ranks, which all did the same."""
    job = fresh("openfoam-job.sonde")
    job.mkdir()
    for path in profile.resolve().iterdir():
        for copy in range(COPIES if path.suffix == ".process" else 1):
            (job / (f"{copy}-{path.name}" if copy else path.name)).symlink_to(path)
    return job


def cost_of_mine(profile: Path) -> float:
    """The share of processor time that --mine adds to a report."""
    report: Command = [SONDE, "report", profile]
    pairs = [share_a_core([report, [*report, "--mine"]]) for _ in range(PAIRS)]
    return median(mine.cpu_seconds / plain.cpu_seconds for plain, mine in pairs) - 1


def main() -> None:
    profile = Path(sys.argv[1]) if len(sys.argv) > 1 else record()
    print(f"--mine adds {cost_of_mine(profile):.0%} to a report.")
    page = fresh("openfoam.html")
    commands: dict[str, Command] = {
        "`sonde report`": [SONDE, "report", profile],
        "`sonde tree`": [SONDE, "tree", profile],
        "`sonde html`": [SONDE, "html", profile, "-o", page],
    }
    results = alternate({name: partial(measure, it) for name, it in commands.items()}, ROUNDS)
    results[f"`sonde report`, {COPIES} processes"] = measure([SONDE, "report", multiply(profile)])
    print(f"The profile has {megabytes(profile):.1f} MB, and its page {megabytes(page):.1f} MB.")
    print_table(
        ["Command", "Seconds", "Processor seconds", "Peak MB"],
        [
            [name, f"{it.seconds:.2f}", f"{it.cpu_seconds:.2f}", f"{it.peak_megabytes:.0f}"]
            for name, it in results.items()
        ],
    )


if __name__ == "__main__":
    main()
