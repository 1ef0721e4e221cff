"""What `record --locks` and `record --io` add to plain sampling. memory.py has `--memory`.

Usage: bench/hooks.py [ROUNDS]
"""

import statistics
import sys

from harness import CASES, SONDE, Command, case, fresh, measure, print_table, program, share_a_core

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 5
CALLS = [
    ("locks", "--locks", "A free mutex, locked and unlocked", 15),
    ("small_calls", "--io", "A write of one byte", 300),
]


def recorder(*options: str) -> Command:
    return [SONDE, "record", "-q", *options, "-o", fresh(f"hooks{len(options)}.sonde")]


def time_call(name: str, option: str, label: str, goal: int) -> list[str]:
    built = program(name)
    rounds = [share_a_core([[built], [*recorder(option), built]]) for _ in range(ROUNDS)]
    native, hooked = (
        statistics.median(float(run.output) for run in runs) for runs in zip(*rounds, strict=True)
    )
    return [label, f"`{option}`", *(f"{each:.0f} ns" for each in (native, hooked - native, goal))]


def time_case(name: str) -> list[str]:
    script, folder = case(name)

    def command(*options: str) -> Command:
        return [script, f"{folder}-{len(options)}", *recorder(*options)]

    for copy in range(2):
        measure([script, f"{folder}-{copy}", "true"])  # Prepares the folder.
    rounds = [share_a_core([command(), command("--io")]) for _ in range(ROUNDS)]
    ratio = statistics.median(hooked.cpu_seconds / plain.cpu_seconds for plain, hooked in rounds)
    return [name, f"{100 * (ratio - 1):.1f}%", "2%"]


def main() -> None:
    print_table(["Call", "Option", "Native", "Added", "Goal"], [time_call(*each) for each in CALLS])
    print_table(["Case", "`--io` over plain sampling", "Goal"], [time_case(name) for name in CASES])


if __name__ == "__main__":
    main()
