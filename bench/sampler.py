"""What sampling costs and how complete its stacks are, beside perf record --call-graph dwarf.

Usage: [ROUNDS=N] bench/sampler.py [short | perf | long | growth] [CASE...]
"""

import json
import os
import re
import statistics
import sys
from collections.abc import Sequence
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
)
from turns import SLOWDOWN_HEADINGS, bare_clock, describe_slowdowns

PROFILE = SCRATCH / "sampler.sonde"
# Its kernels for AVX-512 are in C, and so have unwind data.
ASSEMBLY_BLAS = {"OPENBLAS_NUM_THREADS": "1", "OPENBLAS_CORETYPE": "Haswell"}
# These make a case last ten seconds or a little more.
LONG_STEPS = {"openfoam": 450, "lammps": 5500}
LONG_GRID = "14 14 14 1 1 1"
ROUNDS = int(os.environ.get("ROUNDS", 5))
THREAD_ROOTS = re.compile(
    r"\b(_start|_dl_start_user|__libc_start_main\w*|start_thread|_*clone3?)\b"
)


def recorder(*options: str, profile: str = PROFILE.name) -> list[str | Path]:
    return [SONDE, "record", "-o", fresh(profile), *options]


def read(command: str) -> Any:
    return json.loads(measure([SONDE, command, PROFILE, "--format", "json"]).output)


def run_short(name: str, *prefix: str | Path) -> Measurement:
    if name == "dgemm":
        return measure([*prefix, program("dgemm", "-lopenblas")], ASSEMBLY_BLAS)
    return measure(case(name, *prefix))


def long_case(name: str, *prefix: str | Path) -> Command:
    """Its length comes from STEPS, or else from its input."""
    if name != "espresso":
        return case(name, *prefix)
    folder = SCRATCH / "espresso-long"
    if not folder.exists():
        measure(case(name, "true"))
        folder.mkdir()
        short_input = (SCRATCH / name / "si.in").read_text()
        (folder / "si.in").write_text(short_input.replace("4 4 4 1 1 1", LONG_GRID))
    return [case(name)[0], folder, *prefix]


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


def describe_long_run(name: str) -> list[list[str]]:
    measure(long_case(name, "true"))
    steps = {"STEPS": str(LONG_STEPS.get(name))}
    # The processors of a virtual machine differ in speed, so all runs get the same one.
    pinned = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    rows = describe_slowdowns(
        lambda *prefix: long_case(name, *prefix, *pinned),
        {
            "sonde": recorder,
            "The clock alone": bare_clock,
            "sonde at `--rate 100`": lambda: recorder("--rate", "100", profile="slower.sonde"),
        },
        steps,
        ROUNDS,
    )
    return [[name, *row] for row in rows]


def long_runs(names: Sequence[str]) -> None:
    rows = [row for name in names or CASES for row in describe_long_run(name)]
    print_table(["Code", *SLOWDOWN_HEADINGS], rows)


def growth(names: Sequence[str]) -> None:
    """A run of twenty seconds at 15 times the rate has the samples of a five-minute one."""
    rows = []
    for name in names or LONG_STEPS:
        usage = program("usage")
        native = own_usage(run_short(name, usage))
        command = case(name, *recorder("--rate", "7500"), usage)
        inner = own_usage(measure(command, {"STEPS": str(2 * LONG_STEPS[name])}))
        memory = f"{inner.peak_megabytes - native.peak_megabytes:.1f} MB"
        report = f"{measure([SONDE, 'report', PROFILE]).seconds:.3f} s"
        rows.append([name, read("info")["samples"], f"{megabytes(PROFILE):.2f} MB", memory, report])
    print_table(["Code", "Samples", "Profile", "More memory", "`sonde report`"], rows)


PARTS = {
    "short": short_runs,
    "perf": perf_runs,
    "long": long_runs,
    "growth": growth,
}

if __name__ == "__main__":
    for part in sys.argv[1:2] or PARTS:
        PARTS[part](sys.argv[2:])
