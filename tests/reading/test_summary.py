"""The summary after a run, on counts so that its shares are known."""

import os
import re
import shutil
from collections import Counter
from pathlib import Path

from pytest import approx, skip

from harness import SONDE, line_of, record, sonde, sonde_json, wall_samples
from mpi_harness import mpirun, run_job

PROGRAMS = Path(__file__).parent / "programs"


def test_own_lines_lead_with_their_text(build):
    summary = sonde("record", "--exact", build("short.f90")).stderr
    line = line_of(PROGRAMS / "short.f90", "the power")
    text = re.escape("total = total + real(i, 8)**1.3d0")
    assert re.search(rf"Source.*\n.* short\.f90:{line} +{text} .* in pow\n", summary)
    assert "1.3d0" not in sonde("record", "--exact", "--no-source", build("short.f90")).stderr


def test_how_the_elapsed_time_divides(build):
    os.mkfifo("slow")
    script = f"(exec 3>slow; sleep 0.9; echo >&3) & {build('divided.c', '-pthread')} | cat"
    result = sonde("record", "-o", "p", "sh", "-c", script, env={"COLUMNS": 200})
    seconds = [float(word) for word in result.stdout.split()]
    uses = result.stderr.splitlines()[2].removeprefix("Time:").strip()
    shares = Counter({use: int(share) for use, share in re.findall(r"(\w[^,]*) (\d+)%", uses)})
    shown = [
        shares["computing"] + shares["queued for a processor"],
        shares["other blocking"],
        shares["files"],
    ]
    # Each end of a wait is off by up to the gap between two looks, at times 0.1 s.
    # The gaps grow, and none is twice their mean in the last wait.
    gap = seconds[2] / wall_samples("p", "--focus", "read_slowly")
    slack = 3 + shares["unplaced blocking"] + 100 * (2 * gap + result.stolen) / sum(seconds)
    assert shown == [approx(100 * part / sum(seconds), abs=slack) for part in seconds]
    assert shares["unplaced blocking"] < min(shown[1:])


def test_a_routine_that_is_only_named_like_a_call_on_files(build):
    profile = record("p", "--rate", 4000, build("churn.c"))
    if "unlink_chunk" not in sonde("report", profile, "--top", 0).stdout:
        skip("this C library does not name the inside of malloc")
    assert "files" not in re.search(r"(?m)^Time .*", sonde("info", profile).stdout)[0]


def test_a_rank_that_yields_its_processor_is_still_in_mpi(build):
    program = build("yielding.c", compiler="mpicc.openmpi")
    pinned = ["taskset", "-c", min(os.sched_getaffinity(0))]
    job = run_job(*pinned, *mpirun("openmpi", 2), SONDE, "record", "-o", "job", program)
    seconds = [float(word) for word in job.stdout.split()]
    facts = sonde("info", "job", "--phase", "loop", env={"COLUMNS": 200}).stdout
    share = re.search(r"(?m)^Time .* MPI (\d+)%", facts)[1]
    assert int(share) >= 100 * sum(seconds[::2]) / sum(seconds[1::2]) - 3


def test_namesakes_and_a_caller_with_less_than_half_are_marked(build):
    library = build("twin.c", "-O1", "-g0", "-DLIBRARY", "-shared", "-fPIC")
    program = build("twin.c", "-O1", "-g0", "-Wl,--no-as-needed", str(library))
    summary = sonde("record", "--exact", program, env={"COLUMNS": 160}).stderr
    rows = re.findall(r"(?m)spin in (\S+) +\w+(.*)$", summary)
    assert rows == [(program.name, " (25%)"), (library.name, "")]


def test_cost_inside_a_library_is_traced_to_the_program(build):
    summary = sonde("record", "--exact", build("sorting.c"), env={"COLUMNS": 160}).stderr
    assert re.search(
        rf"(?m) sorting\.c:{line_of(PROGRAMS / 'sorting.c', 'the sort')} .* in qsort", summary
    )
    summary = sonde("record", "--exact", build("sorting.c", "-g0"), env={"COLUMNS": 160}).stderr
    assert re.search(r"(?m) compare +qsort(_r)? in main$", summary)


def test_a_callee_without_a_name_is_given_by_its_call(build):
    library = build("phases.c", "-DLIBRARY", "-shared", "-fPIC", "-s")
    program = build("phases.c", "-Wl,--no-as-needed", str(library))
    summary = sonde("record", "--exact", program, env={"COLUMNS": 160}).stderr
    line = line_of(Path(__file__).parent / "programs" / "phases.c", "the lighter")
    assert re.search(rf"{re.escape(library.name)} at phases\.c:{line} 2\d%", summary)


def lines_beside(function, summary):
    return re.findall(rf"(?m) {function} +two_callers\.c:(\d+)", summary)


def test_mostly_under_follows_self_cost(build):
    # The table of functions is for a program that is little more than a call to a library.
    library = build("two_callers.c", "-O1", "-g0", "-shared", "-fPIC", name="libblas.so")
    program = build("two_callers.c", "-O1", "-DDRIVER", str(library))
    source = Path(__file__).parent / "programs" / "two_callers.c"
    sampled = sonde("record", "--rate", 2000, program, 10_000_000).stderr
    assert lines_beside("step", sampled) == [str(line_of(source, "by itself"))]
    counted = sonde("record", "--exact", program, 1_000_000).stderr
    assert re.search(
        rf" below +step at two_callers.c:{line_of(source, 'through another')}", counted
    )
    assert str(line_of(source, "through another")) not in lines_beside("step", counted)


def test_a_module_has_one_name_under_both_engines(build):
    library = build("two_callers.c", "-shared", "-fPIC", "-Wl,-soname,libmain.so.1")
    shutil.copy(library, "libmain.so.1.2")
    Path("libmain.so.1").symlink_to("libmain.so.1.2")
    Path("alias").symlink_to(build("twin.c", "-DLIBRARY", str(library)))
    for name, flags in ("sampled", []), ("counted", ["--exact"]):
        record(name, *flags, "./alias", 3_000_000, env={"LD_LIBRARY_PATH": Path.cwd()})
        modules = {row["module"] for row in sonde_json("report", name, "--by", "module")["rows"]}
        assert {"twin", "libmain.so.1.2"} <= modules
