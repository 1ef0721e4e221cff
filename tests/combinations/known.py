"""Records programs/model.c with any options, and checks all that they promise by arithmetic."""

from pathlib import Path

import pytest

from harness import SONDE, functions, sonde, sonde_json
from mpi_harness import mpirun, run_job

SAMPLING = ["--rate=2000", "--event=page-faults", "--memory", "--io", "--locks"]
CACHES = ["--cache", "--cache-sample", "--roofline", "--D1=4096,2,64"]
COUNTING = ["--exact", "--branches", *CACHES]
EITHER = ["--phase-at=step", "--duration=3600", "--html=page.html", "--no-source"]
STEPS, THREADS = 10, 2


def is_counted(options):
    return any(option in COUNTING for option in options)


def record_model(build, options, launch):
    """Into the profile p. `launch` is "alone", or sonde is "before" or "after" the launcher."""
    recorder = [SONDE, "record", "-o", "p", *options]
    if launch == "alone":
        command = [*recorder, build("model.c", "-fopenmp")]
    else:
        program = build("model.c", "-fopenmp", "-DWITH_MPI", compiler="mpicc.mpich")
        launcher = mpirun("mpich", 2)
        command = [*(recorder + launcher if launch == "before" else launcher + recorder), program]
    return run_job(*command, env={"OMP_WAIT_POLICY": "passive"}, check=False)


def total(profile, metric, *filters):
    return sonde_json("report", profile, "--metric", metric, *filters)["total"]


def check_counts(profile, options, ranks, *filters):
    rows = functions(profile, *filters)
    calls = ranks * STEPS * THREADS
    assert (rows["step"]["calls"], rows["kernel"]["calls"]) == (ranks * STEPS, calls)
    if "--branches" in options:
        branches = functions(profile, "--metric", "Bc", *filters)["kernel"]["inclusive"]
        assert branches / calls == pytest.approx(100_000, rel=0.01)
    if set(CACHES) & set(options):
        assert total(profile, "Dw", "--focus", "kernel", *filters) >= calls


def check_hooks(profile, options, ranks, *filters):
    if "--io" in options:
        assert total(profile, "bytes_written", "--focus", "step", *filters) == ranks * STEPS * 1000
    if "--memory" in options and "--phase" not in filters:
        rows = sonde_json("memory", profile, *filters)["rows"]
        (field,) = [row for row in rows if row["function"] == "set_up"]
        assert (field["peak"], field["allocated"]) == (4_000_000, ranks * 4_000_000)
    if "--locks" in options:
        # Only the second thread to come in a step can have to wait.
        rows = sonde_json("locks", profile, *filters)["rows"]
        assert sum(row["waits"] for row in rows if row["lock"] == "gate") <= ranks * STEPS


def check_timings(profile, ranks, is_mpi, *filters):
    (region,) = sonde_json("openmp", profile, *filters)["rows"]
    assert (region["instances"], region["threads"]) == (ranks * STEPS, THREADS)
    if is_mpi:
        rows = sonde_json("mpi", profile, *filters)["rows"]
        (reduction,) = [row for row in rows if row["call"] == "MPI_Allreduce"]
        assert (reduction["calls"], reduction["bytes_sent"]) == (ranks * STEPS, ranks * STEPS * 4)


def check_answers(profile, options, ranks, is_mpi, *filters):
    if is_counted(options):
        check_counts(profile, options, ranks, *filters)
    else:
        check_hooks(profile, options, ranks, *filters)
        check_timings(profile, ranks, is_mpi, *filters)


def check_recording(result, options, ranks):
    assert (result.returncode, result.stdout) == (0, "done\n" * ranks), result.stderr
    check_answers("p", options, ranks, ranks > 1)
    if "--event=page-faults" in options:
        assert sonde_json("report", "p")["metric"] == "page-faults"
    if "--phase-at=step" in options:
        check_answers("p", options, ranks, ranks > 1, "--phase", "step")
    assert Path("page.html").exists() == ("--html=page.html" in options)
    has_source = any(b"usleep(1000)" in file.read_bytes() for file in Path("p").iterdir())
    assert not (has_source and "--no-source" in options)


def check_what_is_made_of_it(options, ranks):
    """Merges, a summary, a diff, the page and the exports."""
    sonde("merge", "p", "-o", "merged")
    check_answers("merged", options, ranks, ranks > 1)
    changes = sonde_json("diff", "p", "merged", "--fail-over", 1)["rows"]
    assert all(row["before"] == pytest.approx(row["after"]) for row in changes)
    sonde("html", "merged", "--base", "p", "-o", "diff.html")
    result = sonde("merge", "--summary", "p", "-o", "brief", check=False)
    if is_counted(options):
        assert "only a sampled profile can be summarised" in result.stderr
    elif ranks == 1:
        assert "has no ranks to summarise" in result.stderr
    else:
        assert total("brief", "cpu") == pytest.approx(total("p", "cpu"))
        check_timings("brief", ranks, True)
        # Without --internals, diff leaves out the helper threads of MPI.
        window = ["--from", 0.01, "--internals"]
        assert sonde_json("diff", "p", "brief", *window)["total"] == pytest.approx(
            sonde_json("report", "p", *window)["total"]
        )
    if ranks > 1:
        check_answers("merged" if is_counted(options) else "brief", options, 1, True, "--rank", 1)
    metric = "Ir" if is_counted(options) else "cpu"
    exports = [
        sonde("export", profile, "-m", metric, "--to", "folded", "-o", "-").stdout.splitlines()
        for profile in ("p", "merged")
    ]
    assert sorted(exports[0]) == sorted(exports[1]) != []
