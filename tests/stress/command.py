"""Repeats tests under load, with the options that are hardest on each engine, and counts failures.

Every test of the chosen parts runs once; then the pitfalls repeat up to RUNS profiled runs.
Counts add up in the results folder, so a later invocation goes on where an earlier one stopped."""

import argparse
import hashlib
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, ROOT, SONDE
from stress.catalogue import PARTS
from stress.commands import EXACT_VARIANTS
from stress.summary import summarise
from stress.trial_log import TrialLog


def parse_arguments():
    parser = argparse.ArgumentParser("scripts/stress", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    add("--runs", type=int, default=0, help="the profiled runs to reach, earlier ones included")
    add("--seconds", type=float, default=math.inf, help="start no trial after this long")
    add("--only", default="", metavar="TEXT", help="only tests with this in their name")
    add(
        "--variant",
        type=int,
        choices=range(len(EXACT_VARIANTS)),
        help="of the added options, for every trial; by default all",
    )
    add("--workers", type=int, default=2 * len(os.sched_getaffinity(0)), help="twice the cores")
    add("--patience", type=float, default=120, help="seconds after which a command has hung")
    add("--results", type=Path, default=BUILD / "stress", help="for the counts and the evidence")
    add("--fresh", action="store_true", help="forget earlier counts; evidence stays")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"{', '.join(unknown)} is no part; the parts are {', '.join(PARTS)}")
    if not SONDE.exists():
        parser.error(f"{SONDE} does not exist; run scripts/build -DSONDE_TESTS=ON first")
    return arguments


def identify_build():
    files = [SONDE, *sorted((BUILD / "lib" / "sonde").iterdir())]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def start_worker(plan, scratch):
    command = [sys.executable, "-m", "pytest", "-p", "stress.worker"]
    command += ["-o", "python_files=test_*.py long_*.py", "--basetemp", scratch, ROOT / "tests"]
    env = {
        "SONDE_STRESS_PLAN": json.dumps(plan),
        "SONDE_TEST_PROGRAMS": f"{plan['results']}/programs",
    }
    return subprocess.Popen(command, env={**os.environ, **env}, stdout=subprocess.DEVNULL)


def main():
    arguments = parse_arguments()
    results = arguments.results.resolve()
    results.mkdir(parents=True, exist_ok=True)
    if arguments.fresh:
        TrialLog(results).path.unlink()
        shutil.rmtree(results / "programs", ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="stress") as scratch:
        plan = {
            **vars(arguments),
            "parts": arguments.parts or list(PARTS),
            "results": str(results),
            "claims": scratch,
            "deadline": time.time() + arguments.seconds,
            "build": identify_build(),
        }
        workers = [start_worker(plan, f"{scratch}/{index}") for index in range(arguments.workers)]
        statuses = [worker.wait() for worker in workers]
    trial_log = TrialLog(results)
    print(*summarise(trial_log), sep="\n")
    # pytest's 1 says only that a trial failed, which the log knows.
    if any(status not in (0, 1) for status in statuses):
        sys.exit("A worker stopped early, so the counts are incomplete.")
    sys.exit(bool(trial_log.failures()))


if __name__ == "__main__":
    main()
