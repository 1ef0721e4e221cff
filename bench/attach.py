"""What sampling from outside costs, and how complete its stacks are.

Usage: [ROUNDS=N] [SECONDS_EACH=10|30] bench/attach.py [CASE...]
"""

import json
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harness import CASES, SONDE, Command, case, fresh, measure, print_table, share_a_core
from sampler import long_case

ROUNDS = int(os.environ.get("ROUNDS", 3))
SECONDS = int(os.environ.get("SECONDS_EACH", 10))
# Root's samples would also be taken in the kernel.
ORDINARY = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []


def attach(pid_file: Path, profile: Path) -> float:
    """Returns sonde's processor time, less that of the child which afterwards saves the names."""
    while not pid_file.exists() or not pid_file.read_text():
        time.sleep(0.01)
    command: Command = [SONDE, "record", "-q", "-o", profile, "--pid", pid_file.read_text()]
    with subprocess.Popen([*ORDINARY, *command]) as recorder:
        os.waitid(os.P_PID, recorder.pid, os.WEXITED | os.WNOWAIT)
        return int(Path(f"/proc/{recorder.pid}/schedstat").read_text().split()[0]) / 1e9


def read(command: str, profile: Path) -> Any:
    words: Command = [SONDE, command, profile, "--format", "json"]
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)


def describe(name: str) -> list[str]:
    measure(case(name, "true"))
    natives, slowdowns, own_costs = [], [], []
    samples = complete = lost = 0
    for _ in range(ROUNDS):
        profile, pid_file = fresh("attach.sonde"), fresh("attach.pid")
        announcing: Command = ["sh", "-c", 'echo $$ > "$0"; exec "$@"', pid_file]
        with ThreadPoolExecutor() as pool:
            own = pool.submit(attach, pid_file, profile)
            native, attached = share_a_core(
                [long_case(name, SECONDS, *ORDINARY, *rest) for rest in ([], announcing)]
            )
        natives.append(native.cpu_seconds)
        slowdowns.append(attached.cpu_seconds / native.cpu_seconds - 1)
        own_costs.append(own.result() / native.cpu_seconds)
        info = read("info", profile)
        samples += info["samples"]
        complete += info["complete_stacks"]
        lost += info["lost_samples"]
    return [
        name,
        f"{statistics.median(natives):.1f} s",
        f"{statistics.median(slowdowns):+.1%}",
        f"{min(slowdowns):+.1%} to {max(slowdowns):+.1%}",
        f"{statistics.median(own_costs):.1%}",
        f"{complete / samples:.2%} of {samples}",
        str(lost),
    ]


if __name__ == "__main__":
    headings = ["Code", "Native", "Slower by", "Range of the rounds", "sonde's own time"]
    headings += ["Complete stacks", "Lost"]
    print_table(headings, [describe(name) for name in sys.argv[1:] or (*CASES, "gromacs")])
