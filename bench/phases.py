"""What a change of phase costs, and what slices of time add to a profile as its run grows."""

from harness import ROOT, SONDE, Command, fresh, measure, megabytes, print_table

MPI = {"UCX_TLS": "self", "UCX_LOG_LEVEL": "error"}
BETWEEN: dict[str, list[str]] = {"Nothing": [], "An MPI call and an OpenMP region": ["parallel"]}
ENGINES: dict[str, list[str]] = {"20000": [], "200": ["--exact"]}  # By the steps in a round.


def nanoseconds(command: Command) -> str:
    return f"{int(measure(command, MPI).output.split()[-1]):,} ns"


def changes() -> None:
    built = fresh("phase_changes")
    source = ROOT / "bench" / "programs" / "phase_changes.c"
    measure(["mpicc.mpich", "-O2", "-g", "-fopenmp", source, "-o", built])
    rows = []
    for name, extra in BETWEEN.items():
        cells = [nanoseconds([built, "20000", *extra])]
        for steps, engine in ENGINES.items():
            recorder: Command = [SONDE, "record", "-q", "-o", fresh("phases.sonde"), *engine]
            cells.append(nanoseconds([*recorder, built, steps, *extra]))
        rows.append([name, *cells])
    print_table(["Between two changes", "Without sonde", "Sampled", "Counted"], rows)


def sizes() -> None:
    shapes = fresh("shapes")
    source = ROOT / "tests" / "sampler" / "programs" / "shapes.c"
    measure(["gcc", "-O2", "-g", source, "-o", shapes])
    rows = []
    for seconds in ("1", "4", "16"):
        profile = fresh("phases.sonde")
        measure([SONDE, "record", "-q", "-o", profile, "--rate", "10000", shapes, "array", seconds])
        rows.append([f"{seconds} s", f"{1000 * megabytes(profile):.0f} kB"])
    print_table(["Run at 10,000 Hz", "Profile"], rows)


if __name__ == "__main__":
    changes()
    sizes()
