"""What `record --locks` adds to locking and unlocking a free mutex."""

import statistics

from harness import SONDE, fresh, print_table, program, share_a_core

ROUNDS = 5
GOAL_NANOSECONDS = 15


def main() -> None:
    built = program("locks")
    rounds = [
        share_a_core([[built], [SONDE, "record", "-q", "--locks", "-o", fresh("locks.sonde"), built]])
        for _ in range(ROUNDS)
    ]
    native, hooked = (
        statistics.median(float(run.output) for run in runs) for runs in zip(*rounds, strict=True)
    )
    figures = (native, hooked, hooked - native, GOAL_NANOSECONDS)
    print_table(["Native", "--locks", "Added", "Goal"], [[f"{each:.1f} ns" for each in figures]])


if __name__ == "__main__":
    main()
