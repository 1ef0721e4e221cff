"""Cache simulation beside native runs and Callgrind. docs/benchmarks/cache.md has the results."""

import argparse
import json
import subprocess
from collections import Counter
from functools import partial
from pathlib import Path

from callgrind import run
from harness import (
    CASES,
    SCRATCH,
    SONDE,
    Measurement,
    alternate,
    case,
    fresh,
    measure,
    print_table,
    program,
)

FULL = ("--dump-instr=yes", "--simulate-cache=yes", "--collect-jumps=yes")
# Valgrind reads the caches from CPUID and sonde from the kernel, so both are told.
GEOMETRY = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=33554432,16,64"]
# Valgrind hides AVX-512, so these libraries choose other code under it.
DISPATCHING = ("libc.so", "libm.so", "libopenblas", "libfftw", "ld-linux")
# For ten seconds or more.
LONG = {"openfoam": {"STEPS": "450"}, "lammps": {"STEPS": "4500"}, "espresso": {"GRID": "11"}}


def record(name: str, option: str, size: dict[str, str] | None = None) -> Measurement:
    profile = fresh(f"{name}{option}")
    return measure(case(name, SONDE, "record", "-q", option, *GEOMETRY, "-o", profile), size)


def self_costs(profile: Path, *metrics: str) -> Counter[tuple[str, str]]:
    """By module and function, summed over the metrics."""
    costs: Counter[tuple[str, str]] = Counter()
    for metric in metrics:
        command = [SONDE, "report", profile, "--no-inline", "--format=json", "-m", metric]
        text = subprocess.run([str(word) for word in command], capture_output=True, check=True)
        for row in json.loads(text.stdout)["rows"]:
            costs[row["module"] or "", row["function"]] += row["self"]
    return costs


def difference(found: int, truth: int) -> str:
    return "equal" if found == truth else f"{found / max(truth, 1) - 1:+.2%} of {truth:,}"


def speed(names: list[str], rounds: int, with_callgrind: bool) -> None:
    rows = []
    for name in names:
        measure(case(name))
        runs = {
            "native": partial(measure, case(name)),
            "--cache": partial(record, name, "--cache"),
            "sonde": partial(run, str(SONDE), name, (*FULL, *GEOMETRY)),
        }
        if with_callgrind:
            runs["Valgrind"] = partial(run, "valgrind", name, (*FULL, *GEOMETRY))
        results = alternate(runs, rounds)
        native = results.pop("native")
        rows += [
            [name, tool, f"{each.seconds / native.seconds:.1f}", f"{each.peak_megabytes:.0f} MB"]
            for tool, each in results.items()
        ]
    print_table(["Case", "Under", "Times native", "Memory"], rows)


def bursts(names: list[str], with_accuracy: bool) -> None:
    rows = []
    for name in names:
        measure(case(name))
        native = measure(case(name), LONG[name])
        sampled = record(name, "--cache-sample", LONG[name])
        worst = ""
        if with_accuracy:
            record(name, "--cache", LONG[name])
            truth, found = (
                self_costs(SCRATCH / f"{name}{option}", "L1m")
                for option in ("--cache", "--cache-sample")
            )
            hot = [key for key, misses in truth.items() if misses >= 0.05 * truth.total()]
            pairs = [(found[key], truth[key]) for key in hot]
            worst = difference(*max(pairs, key=lambda pair: abs(pair[0] / pair[1] - 1)))
        ratio = sampled.seconds / native.seconds
        rows.append([name, f"{native.seconds:.1f} s", f"{ratio:.2f}", worst])
    print_table(["Case", "Native", "Times native", "Worst function with 5% of L1m"], rows)


def agreement() -> None:
    library = program("fixed_places", "-D_GNU_SOURCE", "-shared", "-fPIC")
    outputs = {tool: fresh(f"lammps.{tool}.out") for tool in ("sonde", "valgrind")}
    for tool, output in outputs.items():
        driver = ["env", f"LD_PRELOAD={library}", str(SONDE) if tool == "sonde" else tool]
        flags = ["--tool=callgrind", "--cache-sim=yes", f"--callgrind-out-file={output}"]
        measure(case("lammps", *driver, *flags, *GEOMETRY), {"STEPS": "20"})
    own, peer = (self_costs(output, "D1mr", "D1mw") for output in outputs.values())
    comparable = [
        (module, function)
        for (module, function), _ in self_costs(outputs["valgrind"], "Ir").most_common()
        if "0x" not in function and not module.startswith(DISPATCHING)
    ]
    rows = [[key[1].split("(")[0], difference(own[key], peer[key])] for key in comparable[:10]]
    print_table(["Function", "D1 misses against Callgrind's"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", nargs="?", default="speed", choices=["speed", "bursts", "agreement"]
    )
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--with-callgrind", action="store_true", help="speed: 3 minutes more")
    parser.add_argument("--with-accuracy", action="store_true", help="bursts: 4 minutes more")
    arguments = parser.parse_args()
    if arguments.part == "speed":
        speed(arguments.cases, arguments.rounds, arguments.with_callgrind)
    elif arguments.part == "bursts":
        bursts(arguments.cases, arguments.with_accuracy)
    else:
        agreement()


if __name__ == "__main__":
    main()
