"""What naming a profile costs: the time to read the binaries, and the size of what is saved."""

from pathlib import Path

from harness import (
    CASES,
    SONDE,
    Measurement,
    alternate,
    case,
    fresh,
    measure,
    megabytes,
    print_table,
)

ROUNDS = 5
ENGINES = {"sampled": (), "exact": ("--exact",)}


def saved_files(profile: Path) -> list[Path]:
    return list(profile.glob("symbols-*"))


def report_from_binaries(profile: Path) -> Measurement:
    for saved in saved_files(profile):
        saved.unlink()
    return measure([SONDE, "report", profile])


def measure_case(name: str, engine: str) -> list[str]:
    profile = fresh(f"{name}-{engine}-symbols")
    measure(case(name, SONDE, "record", "-q", "-o", profile, *ENGINES[engine]))
    times = alternate(
        {
            "binaries": lambda: report_from_binaries(profile),
            "saved": lambda: measure([SONDE, "report", profile]),
            "advise": lambda: measure([SONDE, "advise", profile]),
        },
        ROUNDS,
    )
    sizes = (sum(map(megabytes, saved_files(profile))), megabytes(profile))
    return [
        f"{name}, {engine}",
        *(f"{each.seconds:.3f} s" for each in times.values()),
        *(f"{size:.2f} MB" for size in sizes),
    ]


if __name__ == "__main__":
    print_table(
        ["Case", "`report`, naming and saving", "`report`", "`advise`", "Saved", "Whole profile"],
        [measure_case(name, engine) for engine in ENGINES for name in CASES],
    )
