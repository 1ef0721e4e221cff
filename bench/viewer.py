"""Writing the viewer's page, opening it in Chromium, and selecting functions in it.

Usage: bench/viewer.py [openfoam|tree|deep|ranks]...     all of them by default
"""

import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from harness import ROOT, SONDE, alternate, case, fresh, measure, megabytes, print_table
from scale import multiply, record_real_ranks, save_names


def exact_openfoam() -> Path:
    profile = fresh("viewer.sonde")
    measure(case("openfoam", SONDE, "record", "-q", "--cache", "-o", profile))
    return profile


def random_stacks(depth: int, kinds: int) -> Path:
    program, profile = fresh("wide_tree"), fresh("viewer.sonde")
    measure(["cc", "-O1", "-g", ROOT / "bench" / "programs" / "wide_tree.c", "-o", program])
    recorder: list[str | Path] = [SONDE, "record", "-q", "--rate", "2000", "-o", profile]
    # A process's tree levels off at about a million nodes, within these four seconds.
    measure([*recorder, program, str(depth), str(kinds), "4"])
    return profile


def many_ranks() -> Path:
    real = record_real_ranks()
    return multiply(real, save_names(real), 4096)


SUBJECTS: dict[str, tuple[str, Callable[[], Path]]] = {
    "openfoam": ("OpenFOAM, exact with cache events", exact_openfoam),
    "tree": ("A million tree nodes", lambda: random_stacks(100, 8)),
    "deep": ("Stacks 5,000 deep", lambda: random_stacks(5000, 1)),
    "ranks": ("4,096 ranks", many_ranks),
}


def measure_page(title: str, profile: Path) -> list[str]:
    page = fresh("viewer.html")
    writing = alternate({"html": lambda: measure([SONDE, "html", profile, "-o", page])}, 3)["html"]
    times = json.loads(measure(["node", ROOT / "viewer" / "bench" / "measure.js", page]).output)
    selections = [time for pane in times["selections"].values() for time in pane]
    slowest_view = max(times["views"], key=times["views"].get)
    return [
        title,
        f"{writing.seconds:.2f} s",
        f"{megabytes(page):.1f} MB",
        f"{statistics.median(times['opening']) / 1000:.2f} s",
        f"{statistics.median(selections):.0f} ms, {max(selections):.0f} ms",
        f"{times['views'][slowest_view]:.0f} ms ({slowest_view})",
    ]


def main() -> None:
    subjects = [SUBJECTS[name] for name in sys.argv[1:] or SUBJECTS]
    print_table(
        ["Profile", "Written in", "Size", "Usable in", "Selection: median, worst", "Slowest view"],
        [measure_page(title, record()) for title, record in subjects],
    )


if __name__ == "__main__":
    main()
