"""Reading, merging and summarising up to 16,384 ranks, made by varying two real OpenFOAM ranks.

Usage: bench/scale.py [RANKS...]     the real run of ten seconds is kept for the next time
The largest needs about 12 GB in the scratch folder.
"""

import filecmp
import shutil
import sys
from pathlib import Path

from harness import ROOT, SCRATCH, SONDE, case, fresh, measure, megabytes, print_table

SIZES = (1024, 4096, 16384)
# Beyond this, reading rank by rank takes more memory than a laptop has.
MOST_READ_IN_FULL = 4096
RANKS_TO_NAME = 1024
TWO_TASKS = ["mpirun.openmpi", "-np", "2"]


def record_real_ranks() -> Path:
    profile = SCRATCH / "two-ranks.sonde"
    if profile.exists():
        return profile
    # Only a run that has finished is kept.
    draft = fresh("two-ranks-draft.sonde")
    recorder: list[str | Path] = ["mpirun.openmpi", "-np", "2", SONDE, "record", "-o", draft]
    measure(case("openfoam", *recorder), {"NP": "2", "STEPS": "600"})
    return draft.rename(profile)


def multiply(real: Path, names: Path, ranks: int) -> Path:
    tool = SCRATCH / "multiply_ranks"
    source = ROOT / "src"
    parts = [*source.glob("recording/*.c"), *source.glob("base/**/*.c")]
    main = ROOT / "bench" / "programs" / "multiply_ranks.c"
    measure(
        [
            "cc",
            "-O2",
            "-D_GNU_SOURCE",
            "-I",
            source,
            "-I",
            SONDE.parents[1] / "include",
            main,
            *parts,
            "-o",
            tool,
        ]
    )
    profile = fresh("many-ranks.sonde")
    shutil.copytree(names, profile, ignore=shutil.ignore_patterns("*.process*"))
    measure([tool, profile, str(ranks), *sorted(real.glob("*.process"))])
    return profile


def save_names(real: Path) -> Path:
    """The end of a real run saves the names. These ranks are enough to meet every address."""
    profile = multiply(real, real, RANKS_TO_NAME)
    measure([SONDE, "info", profile])
    kept = fresh("names")
    shutil.copytree(profile, kept, ignore=shutil.ignore_patterns("*.process"))
    return kept


def in_full(profile: Path) -> list[str]:
    merged = fresh("merged.sonde")
    report = measure([SONDE, "report", profile])
    mpi = measure([SONDE, "mpi", profile])
    merge = measure([SONDE, "merge", profile, "-o", merged])
    parallel = measure([*TWO_TASKS, SONDE, "merge", profile, "-o", fresh("parallel.sonde")])
    return [
        f"{megabytes(profile):.0f} MB",
        f"{report.seconds:.2f} s, {report.peak_megabytes:.0f} MB",
        f"{mpi.seconds:.2f} s",
        f"{merge.seconds:.1f} s",
        f"{parallel.seconds:.1f} s",
        f"{megabytes(merged):.0f} MB",
        f"{measure([SONDE, 'report', merged]).seconds:.2f} s",
    ]


def summarised(profile: Path) -> list[str]:
    summary, parallel = fresh("summary.sonde"), fresh("parallel.sonde")
    command: list[str | Path] = [SONDE, "merge", "--summary", profile, "-o"]
    alone = measure([*command, summary])
    together = measure([*TWO_TASKS, *command, parallel])
    if not filecmp.cmp(summary / "summary", parallel / "summary", shallow=False):
        sys.exit("Two tasks gave another summary than one.")
    readings: list[list[str | Path]] = [["report"], ["mpi"], ["html", "-o", fresh("summary.html")]]
    return [
        f"{alone.seconds:.1f} s, {alone.peak_megabytes:.0f} MB",
        f"{alone.cpu_seconds:.1f} s",
        f"{together.seconds:.1f} s",
        f"{alone.seconds / together.seconds:.2f}",
        f"{megabytes(summary):.0f} MB",
        *(f"{measure([SONDE, *reading, summary]).seconds:.2f} s" for reading in readings),
    ]


def main() -> None:
    real = record_real_ranks()
    names = save_names(real)
    full_rows, summary_rows = [], []
    for ranks in [int(word) for word in sys.argv[1:]] or SIZES:
        profile = multiply(real, names, ranks)
        summary_rows.append([ranks, *summarised(profile)])
        if ranks <= MOST_READ_IN_FULL:
            full_rows.append([ranks, *in_full(profile)])
        shutil.rmtree(profile)
    print_table(
        ["Ranks", "Size", "`report`", "`mpi`", "`merge`", "On two tasks", "Merged", "`report`"],
        full_rows,
    )
    making = ["`merge --summary`", "Processor time", "On two tasks", "Speed-up"]
    print_table(["Ranks", *making, "Summary", "`report`", "`mpi`", "`html`"], summary_rows)


if __name__ == "__main__":
    main()
