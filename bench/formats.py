"""How fast sonde reads and writes Callgrind's file of the OpenFOAM case, beside callgrind_annotate.

Usage: bench/formats.py [FILE]     Without a file, Callgrind runs the case first.
"""

import re
import shutil
import sys
from functools import partial
from pathlib import Path

from harness import SONDE, Command, alternate, case, fresh, measure, megabytes, print_table

ROUNDS = 3
COPIES = 10


def run_callgrind() -> Path:
    path = fresh("openfoam.callgrind")
    flags = ("--dump-instr=yes", "--simulate-cache=yes", "--collect-jumps=yes")
    measure(
        case("openfoam", "valgrind", "--tool=callgrind", *flags, f"--callgrind-out-file={path}")
    )
    return path


def enlarge(path: Path) -> Path:
    """Each copy gets functions of its own, so that the profile grows and not only the file."""
    larger = fresh("larger.callgrind")
    with larger.open("wb") as output:
        for copy in range(COPIES):
            with path.open("rb") as lines:
                # In pieces, since a child's peak memory starts from ours.
                while piece := b"".join(lines.readlines(1 << 18)):
                    output.write(re.sub(rb"(?m)^([cj]?fn=\(\d+\) )", rb"\1c%d::" % copy, piece))
    return larger


def main() -> None:
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else run_callgrind()
    larger = enlarge(path)
    repeated = fresh("repeated.callgrind")
    with repeated.open("wb") as output:
        for _ in range(COPIES):
            with path.open("rb") as original:
                shutil.copyfileobj(original, output)
    commands: dict[str, Command] = {
        f"`sonde report`, {megabytes(path):.0f} MB": [SONDE, "report", path],
        f"The same, {COPIES} runs in one file": [SONDE, "report", repeated],
        f"The same, {COPIES} times the functions": [SONDE, "report", larger],
        "`sonde report --metric Flops`": [SONDE, "report", path, "--metric", "Flops"],
        "`sonde report --by loop`": [SONDE, "report", path, "--by", "loop"],
        "`sonde export --to callgrind`": [
            SONDE,
            "export",
            path,
            "--to=callgrind",
            "-o",
            fresh("out"),
        ],
    }
    results = alternate({name: partial(measure, it) for name, it in commands.items()}, ROUNDS)
    if annotate := shutil.which("callgrind_annotate"):
        results["`callgrind_annotate`"] = measure([annotate, path])
    larger.unlink()
    repeated.unlink()
    print_table(
        ["Command", "Seconds", "Peak MB"],
        [[name, f"{it.seconds:.2f}", f"{it.peak_megabytes:.0f}"] for name, it in results.items()],
    )


if __name__ == "__main__":
    main()
