#!/usr/bin/env python3
"""Follows each remedy about code on its example, and shows the gain in processor time.

The flags are taken from the words of the finding; the edits are in the examples, under MENDED.
"""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, SONDE, fresh, measure, print_table, share_a_core

PROGRAMS = ROOT / "tests" / "advice" / "programs"
BUILDS = {
    "gcc": ("kernels.c", "-fopenmp", "-lm"),
    "clang": ("kernels.c", "-fopenmp", "-lm"),
    "gfortran": ("kernels.F90", "-fopenmp", "-fno-inline", "-fno-ipa-cp"),
}
PASSES_TO_COUNT, PASSES_TO_TIME = 300, 60_000


@dataclass(frozen=True)
class Example:
    """A program that is mended by other arguments, or by other flags."""

    kind: str
    compiler: str
    source: str
    flags: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    mended_flags: tuple[str, ...] | None = None
    mended_arguments: tuple[str, ...] | None = None
    more_passes: int = 1  # How many times as much the mended run does.


FORTRAN = ("-fno-inline", "-fno-ipa-modref")
LARGE = "-DSIZE=3000"
BLAS = Path("/usr/lib/x86_64-linux-gnu/blas")
EXAMPLES = [
    Example("pow-constant", "gcc", "maths.c", (), ("20000",), ("-DCALL=x*sqrt(x)",)),
    Example("unoptimised", "gcc", "loops.c", ("-O0",), ("100000",), ()),
    Example(
        "reference-blas",
        "gfortran",
        "product.f90",
        (f"{BLAS}/libblas.so.3", f"-Wl,-rpath,{BLAS}"),
        (),
        ("-lopenblas",),
    ),
    Example("allocation", "g++", "containers.cpp", mended_arguments=("reuse",), more_passes=10),
    Example(
        "array-temporary", "gfortran", "arrays.f90", FORTRAN, ("rows",), None, ("columns",), 20
    ),
    Example(
        "formatted-io", "gfortran", "arrays.f90", (), ("formatted",), None, ("unformatted",), 375
    ),
    Example("page-faults", "gcc", "buffers.c", (), ("afresh",), None, ("kept",)),
    Example(
        "memory-bound", "gcc", "streams.c", ("-DSWEEPS=30",), ("128",), ("-DSWEEPS=30", "-DFUSED")
    ),
    Example("cache-misses", "gcc", "transpose.c", (LARGE,), ("8",), (LARGE, "-DBLOCK=32")),
]


def build(compiler: str, source: str, *flags: str) -> Path:
    path = fresh(re.sub(r"\W", "", "".join(("advice", compiler, source, *flags))))
    measure([compiler, "-O2", "-g", PROGRAMS / source, *flags, "-lm", "-o", path])
    return path


def gain(slow: list[str | Path], mended: list[str | Path], more_passes: int = 1) -> str:
    before, after = share_a_core([slow, mended])
    return f"{1 - after.cpu_seconds / more_passes / before.cpu_seconds:.0%}"


def follow_loop_findings(compiler: str) -> dict[tuple[str, str], str]:
    """By the kind of each finding and the kernel that it is in."""
    slow, profile = build(compiler, *BUILDS[compiler]), fresh("advice.sonde")
    measure([SONDE, "record", "-q", "--exact", "-o", profile, slow, str(PASSES_TO_COUNT)])
    mended: dict[tuple[str, ...], Path] = {}
    gains = {}
    for row in json.loads(measure([SONDE, "advise", profile, "--format", "json"]).output)["rows"]:
        kernel = row["function"].split("::")[-1].split()[0].replace("mix", "overlapping")
        flags = tuple(re.findall(r"(?<= )-[Ofm][\w=-]+", row["remedy"]))
        if flags not in mended:
            mended[flags] = build(compiler, *BUILDS[compiler], "-DMENDED", *flags)
        arguments = (str(PASSES_TO_TIME), kernel)
        kind = f"`{row['kind']}`" + (f", `{row['cause']}`" if row["cause"] else "")
        gains[kind, kernel] = gain([slow, *arguments], [mended[flags], *arguments])
    return gains


def follow(example: Example) -> str:
    slow = build(example.compiler, example.source, *example.flags)
    mended = slow
    if example.mended_flags is not None:
        mended = build(example.compiler, example.source, *example.mended_flags)
    arguments = example.mended_arguments or example.arguments
    return gain([slow, *example.arguments], [mended, *arguments], example.more_passes)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    gains = [follow_loop_findings(compiler) for compiler in BUILDS]
    rows = [[*key, *(each.get(key, "") for each in gains)] for key in sorted(set().union(*gains))]
    print_table(["Finding", "Example", *BUILDS], rows)
    print_table(
        ["Finding", "Example", "Gain"],
        [[f"`{example.kind}`", example.source, follow(example)] for example in EXAMPLES],
    )


if __name__ == "__main__":
    main()
