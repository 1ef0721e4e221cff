"""What sampling costs and how complete its stacks are, beside perf record --call-graph dwarf.

Usage: [ROUNDS=N] bench/sampler.py [short | perf | 10 | 30 | growth] [CASE...]
"""

import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness import (
    CASES,
    SCRATCH,
    SONDE,
    Command,
    Measurement,
    case,
    fresh,
    measure,
    megabytes,
    print_table,
    program,
    share_a_core,
)

PROFILE = SCRATCH / "sampler.sonde"
# Its kernels for AVX-512 are in C, and so have unwind data.
ASSEMBLY_BLAS = {"OPENBLAS_NUM_THREADS": "1", "OPENBLAS_CORETYPE": "Haswell"}
# These make a case last about ten seconds.
LONG_STEPS = {"openfoam": 420, "lammps": 4500, "gromacs": 13000}
GRIDS = {10: 12, 30: 18}  # Quantum ESPRESSO's k-points in each direction, by seconds.
ROUNDS = int(os.environ.get("ROUNDS", 3))
THREAD_ROOTS = re.compile(
    r"\b(_start|_dl_start_user|__libc_start_main\w*|start_thread|_*clone3?)\b"
)


def recorder(*options: str, profile: str = PROFILE.name) -> list[str | Path]:
    return [SONDE, "record", "-o", fresh(profile), *options]


def read(command: str) -> Any:
    words: Command = [SONDE, command, PROFILE, "--format", "json"]
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)


def run_short(name: str, *prefix: str | Path) -> Measurement:
    if name == "dgemm":
        return measure([*prefix, program("dgemm", "-lopenblas")], ASSEMBLY_BLAS)
    return measure(case(name, *prefix))


def long_case(name: str, seconds: int, *prefix: str | Path) -> Command:
    size = (
        f"GRID={GRIDS[seconds]}"
        if name == "espresso"
        else f"STEPS={LONG_STEPS[name] * seconds // 10}"
    )
    return ["env", size, *case(name, *prefix)]


def own_usage(run: Measurement) -> Measurement:
    """What programs/usage.c saw of the program alone."""
    seconds, cpu, peak = re.findall(r"^usage: (.*) (.*) (.*)$", run.output, re.MULTILINE)[-1]
    return Measurement(float(seconds), float(cpu), float(peak), "")


def describe_short_run(name: str) -> list[str]:
    usage = program("usage")
    native = own_usage(run_short(name, usage))
    extra_seconds = []
    complete = samples = 0
    for _ in range(3):
        whole = run_short(name, *recorder(), usage)
        inner = own_usage(whole)
        extra_seconds.append(whole.seconds - inner.seconds)
        info = read("info")
        samples += info["samples"]
        complete += info["complete_stacks"]
    setting_up = run_short(name, "true").seconds if name != "dgemm" else 0
    own_cpu = info["total"]
    return [
        name,
        f"{100 * complete / samples:.2f}% of {samples}",
        f"{statistics.median(extra_seconds) - setting_up:.2f} s",
        f"{inner.peak_megabytes - native.peak_megabytes:.1f} MB",
        f"{100 * own_cpu / inner.cpu_seconds:.1f}%",
        f"{megabytes(PROFILE):.2f} MB",
        f"{measure([SONDE, 'report', PROFILE]).seconds:.3f} s",
    ]


def short_runs(names: Sequence[str]) -> None:
    headings = ["Code", "Complete stacks", "Start-up, symbols and summary", "More memory"]
    headings += ["`cpu` over `getrusage`", "Profile", "`sonde report`"]
    print_table(headings, [describe_short_run(name) for name in names or (*CASES, "dgemm")])


def describe_perf_run(name: str) -> list[str]:
    data = fresh("perf.data")
    run_short(name, "perf", "record", "-q", "-F", "500", "--call-graph", "dwarf", "-o", data)
    script = measure(["perf", "script", "--no-inline", "-F", "comm,ip,sym", "-i", data]).output
    stacks = script.strip().split("\n\n")
    complete = sum(bool(THREAD_ROOTS.search(stack)) for stack in stacks)
    report = measure(["perf", "report", "--stdio", "-i", data])
    share = f"{100 * complete / len(stacks):.0f}% of {len(stacks)}"
    return [name, share, f"{megabytes(data):.1f} MB", f"{report.seconds:.1f} s"]


def perf_runs(names: Sequence[str]) -> None:
    rows = [describe_perf_run(name) for name in names or (*CASES, "dgemm")]
    print_table(["Code", "Complete stacks", "Profile", "`perf report`"], rows)


def describe_long_run(name: str, seconds: int) -> list[str]:
    measure(case(name, "true"))
    natives, slowdowns = [], []
    for _ in range(ROUNDS):
        sampled = long_case(name, seconds, *recorder())
        native, recorded = share_a_core([long_case(name, seconds), sampled])
        natives.append(native.cpu_seconds)
        slowdowns.append(recorded.cpu_seconds / native.cpu_seconds - 1)
    return [
        name,
        f"{statistics.median(natives):.1f} s",
        f"{statistics.median(slowdowns):+.1%}",
        f"{min(slowdowns):+.1%} to {max(slowdowns):+.1%}",
        read("info")["samples"],
    ]


def long_runs(seconds: int, names: Sequence[str]) -> None:
    rows = [describe_long_run(name, seconds) for name in names or CASES]
    print_table(["Code", "Native", "Slower by", "Range of the rounds", "Samples"], rows)


def growth(names: Sequence[str]) -> None:
    """Twenty seconds at 7,500 Hz have the samples of fifty minutes at the default rate."""
    rows = []
    for name in names or ("openfoam", "lammps"):
        usage = program("usage")
        native = own_usage(run_short(name, usage))
        command = case(name, *recorder("--rate", "7500"), usage)
        inner = own_usage(measure(command, {"STEPS": str(2 * LONG_STEPS[name])}))
        memory = f"{inner.peak_megabytes - native.peak_megabytes:.1f} MB"
        report = f"{measure([SONDE, 'report', PROFILE]).seconds:.3f} s"
        rows.append([name, read("info")["samples"], f"{megabytes(PROFILE):.2f} MB", memory, report])
    print_table(["Code", "Samples", "Profile", "More memory", "`sonde report`"], rows)


PARTS: dict[str, Callable[[Sequence[str]], None]] = {
    "short": short_runs,
    "perf": perf_runs,
    "10": partial(long_runs, 10),
    "30": partial(long_runs, 30),
    "growth": growth,
}

if __name__ == "__main__":
    for part in sys.argv[1:2] or PARTS:
        PARTS[part](sys.argv[2:])
