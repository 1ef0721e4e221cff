"""The ceilings beside likwid-bench, and what keeping variables adds to --cache.

Usage: python3 bench/roofline.py [ceilings | variables [CASE...]]     They take 4 and 2 minutes.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from harness import CASES, SONDE, Command, case, fresh, measure, print_table, program, share_a_core

ROUNDS = 2
TRIALS = 4  # sonde takes the best of so many in each round, so likwid gets as many.
CACHES = Path("/sys/devices/system/cpu/cpu0/cache")
# likwid's kernel, and its traffic over the bytes that it reports, which leave out a store's fetch.
STREAMS = {"read": ("load_{}", 1), "triad": ("stream_{}_fma", 4 / 3), "update": ("update_{}", 1)}


def cache_bytes(index: int) -> int:
    return 1024 * int((CACHES / f"index{index}" / "size").read_text().strip("K\n"))


def likwid(kernel: str, size: int, threads: int, unit: str) -> float:
    """In billions a second. `size` is in bytes for each thread."""
    passes = max(2, 4_000_000_000 // size)  # In a shorter run, its cold start costs 8%.
    group = f"N:{threads * size // 1000}kB:{threads}"
    output = measure(["likwid-bench", "-t", kernel, "-w", group, "-i", str(passes)]).output
    return float(re.findall(rf"{unit}/s:\s*([\d.]+)", output)[0]) / 1000


def peer_ceilings(threads: int, vectors: str) -> dict[str, float]:
    middle, last = cache_bytes(2), cache_bytes(3) // threads
    sizes = {"L2": middle // 3, "L3": min(middle + last // 2, 6 * middle), "memory": 7 * last}
    found = {"compute": likwid(f"peakflops_{vectors}_fma", 16_000, threads, "MFlops")}
    for level, size in sizes.items():
        for mix, (kernel, factor) in STREAMS.items():
            found[f"{level}, {mix}"] = factor * likwid(
                kernel.format(vectors), size, threads, "MByte"
            )
    return found


def own_ceilings(threads: int) -> tuple[dict[str, float], int, float]:
    """Also gives the width of the vectors, and the seconds that measuring took."""
    command: Command = [program("busy", "-fopenmp")]
    environment = {"OMP_NUM_THREADS": str(threads)}
    profiles = [fresh("timed"), fresh("cached"), fresh("counted")]
    options: list[Command] = [[], ["--cache"], ["--roofline"]]
    seconds = [
        measure([SONDE, "record", "-q", "-o", profile, *option, *command], environment).seconds
        for profile, option in zip(profiles, options, strict=True)
    ]
    report: Command = [SONDE, "roofline", profiles[0], profiles[2], "--format=json"]
    found = json.loads(subprocess.run(report, capture_output=True, check=True).stdout)["ceilings"]
    flat = {"compute": found["compute"]}
    for level in ("L2", "L3", "memory"):
        for mix in STREAMS:
            flat[f"{level}, {mix}"] = found.get(mix, found)[level]
    return flat, found["vector_bits"], seconds[2] - seconds[1]


def compare_ceilings() -> None:
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        own, peer, seconds = [], [], []
        for _ in range(ROUNDS):
            ceilings, bits, taken = own_ceilings(threads)
            own.append(ceilings)
            seconds.append(taken)
            vectors = "avx512" if bits == 512 else "avx"
            peer += [peer_ceilings(threads, vectors) for _ in range(TRIALS)]
        rows = []
        for name in own[0]:
            ours, theirs = (max(each[name] for each in side) for side in (own, peer))
            rows.append([name, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs - 1:+.0%}"])
        print_table([f"Threads: {threads}", "sonde", "likwid-bench", "Difference"], rows)
        print(f"\nMeasuring took {max(seconds):.1f} s.")


def cost_of_variables(names: list[str]) -> None:
    rows = []
    for name in names:
        commands: list[Command] = []
        for keeps in (0, 1):
            record: Command = [SONDE, "record", "-q", "--cache", "-o", fresh(f"variables-{keeps}")]
            script, folder, *_ = case(name)
            settings = f"SONDE_EXACT_SETTINGS=variables={keeps}"
            commands.append([script, f"{folder}-{keeps}", "env", settings, *record])
            measure(commands[-1][:2])
        without, kept = share_a_core(commands)
        rows.append(
            [
                name,
                f"{kept.cpu_seconds / without.cpu_seconds - 1:+.1%}",
                f"{kept.peak_megabytes - without.peak_megabytes:+.0f} MB",
            ]
        )
    print_table(["Case", "Processor time", "Memory"], rows)


def main() -> None:
    if sys.argv[1:2] != ["variables"]:
        compare_ceilings()
    if sys.argv[1:2] != ["ceilings"]:
        cost_of_variables(sys.argv[2:] or list(CASES))


if __name__ == "__main__":
    main()
