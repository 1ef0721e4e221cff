"""A merged profile reads exactly as its inputs did, however many processes made it."""

import filecmp
import os
import shutil
from pathlib import Path

import pytest

from harness import SONDE, record, sonde, sonde_json
from mpi_harness import mpirun, record_job, run_job, slurm_task

READINGS = [
    ["report", "--by", "rank,thread,line"],
    ["report", "--by", "function"],
    ["tree"],
    ["mpi"],
    ["mpi", "--by", "rank"],
    ["mpi", "--by", "link"],
]


def readings(*profiles):
    return [sonde_json(*reading, *profiles) for reading in READINGS]


def size(folder, pattern):
    return sum(path.stat().st_size for path in Path(folder).glob(pattern))


def many_processes(profile):
    script = "for i in $(seq 50); do /bin/true; done"
    run_job(SONDE, "record", "-o", profile, *mpirun("mpich", 2), "sh", "-c", script)


# Counted, Open MPI's start alone has so many contexts that each reading takes a second.
@pytest.mark.parametrize(
    ("engine", "implementation"),
    [([], "openmpi"), (["--exact"], "mpich")],
    ids=["sampled", "exact"],
)
def test_nothing_is_lost(build, engine, implementation):
    shutil.copy(build("traffic.c", compiler=f"mpicc.{implementation}"), "program")
    record_job("p", implementation, 3, *engine, "./program")
    os.remove("program")
    before = readings("p")
    sonde("merge", "p", "-o", "merged")
    assert size("merged", "*.pack") < size("p", "*.process*") * 2 / 3
    shutil.rmtree("p")
    assert readings("merged") == before
    assert any(row["function"] == "collective" for row in before[3]["rows"])


def test_several_profiles_and_merged_ones_are_summed(build):
    program = build("uneven.c", compiler="mpicc.openmpi")
    record_job("a", "openmpi", 2, program)
    record_job("b", "openmpi", 1, program)
    sonde("merge", "a", "-o", "a2")
    sonde("merge", "a2", "b", "-o", "both")
    assert readings("both") == readings("a", "b")
    assert {row["call"]: row["calls"] for row in sonde_json("mpi", "both")["rows"]} == {
        "MPI_Init": 3,
        "MPI_Barrier": 12,
        "MPI_Finalize": 3,
    }


def test_in_parallel_the_result_is_the_same():
    many_processes("p")
    sonde("merge", "p", "-o", "alone")
    result = run_job(*mpirun("mpich", 3), SONDE, "merge", "p", "-o", "together")
    assert result.stderr.count("Merged") == 1 and "alone" not in result.stderr
    # Only one task of this job merges.
    sonde("merge", "p", "-o", "deserted", env={**slurm_task(1, 2), "SONDE_MPI_LIBRARY": ""})

    names = [path.name for path in Path("alone").iterdir() if path.name != "launch"]
    assert sum(name.endswith(".pack") for name in names) >= 2
    assert sorted(os.listdir("together")) == sorted(os.listdir("alone"))
    for other in ("together", "deserted"):
        assert filecmp.cmpfiles("alone", other, names, shallow=False)[0] == names
    assert sonde_json("info", "together") == sonde_json("info", "p")


def test_damage_is_reported():
    many_processes("p")
    sonde("merge", "p", "-o", "merged")
    first, *_, last = sorted(Path("merged").glob("*.pack"))
    first.write_bytes(first.read_bytes()[:-5])
    info = sonde_json("info", "merged")
    assert len(info["rows"]) in range(60, len(sonde_json("info", "p")["rows"]))
    assert "ends inside a record" in " ".join(info["warnings"])
    last.unlink()
    result = sonde("report", "merged", check=False)
    assert result.returncode == 1 and "packs" in result.stderr


def test_callgrind_files_are_summed():
    for name, cost in (("a", 5), ("b", 7)):
        Path(name).write_text(f"# callgrind format\nevents: Ir\nfl=f.c\nfn=main\n1 {cost}\n")
    sonde("merge", "a", "b", "-o", "sum")
    assert sonde_json("report", "sum")["total"] == 12


def test_refusals_leave_everything_as_it_was():
    record("p", "true")
    Path("file").write_text("# callgrind format\nevents: Ir\n")
    before = sorted(Path().rglob("*"))
    for arguments, status, cause in [
        (["p"], 2, "-o PATH"),
        (["p", "-o", "p"], 1, "already exists"),
        (["p", "-o", "file"], 1, "already exists"),
        (["p", "file", "-o", "new"], 1, "cannot be merged"),
        (["p", "absent", "-o", "new"], 1, "absent does not exist"),
        (["p", "-o", "absent/new"], 1, "cannot write"),
    ]:
        result = sonde("merge", *arguments, check=False)
        assert (result.returncode, cause in result.stderr) == (status, True), result.stderr
    assert sorted(Path().rglob("*")) == before
