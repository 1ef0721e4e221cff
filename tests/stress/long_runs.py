"""Pitfalls that take too long for the quick tests."""

import pytest

from harness import ROOT, functions, record, run, sonde_json
from mpi_harness import IMPLEMENTATIONS, mpirun, run_job
from transparency.engines import PROFILE, each_engine, inclusive_costs, recorder, same_as_native


@each_engine
def test_exec_after_the_first_save(engine, build):
    program = build(ROOT / "tests" / "transparency" / "programs" / "exec.c")
    same_as_native(engine, "sh", "-c", 'sleep 1.1; exec env -i "$0" empty', program)
    assert {"before_exec", "after_exec"} <= set(inclusive_costs())


def test_a_thousand_counted_processes():
    profile = record("p", "--exact", "sh", "-c", "for n in $(seq 998); do /bin/true; done")
    rows = sonde_json("info", profile)["rows"]
    assert len({row["pid"] for row in rows}) == 1000 and all(row["finished"] for row in rows)


# On a loaded machine two threads wait for a core at every region, so only one runs the million.
@each_engine
@pytest.mark.parametrize(("regions", "threads"), [(1_000_000, 1), (10_000, 2)])
def test_many_short_regions(engine, build, regions, threads):
    program = build(ROOT / "tests" / "openmp" / "programs" / "short_regions.c", "-fopenmp")
    env = {"OMP_WAIT_POLICY": "passive", "OMP_THREAD_LIMIT": threads}
    run(*recorder(engine), program, regions, 100, 0, env=env)
    if engine == "sampled":
        assert [row["instances"] for row in sonde_json("openmp", PROFILE)["rows"]] == [regions]
    else:
        assert functions(PROFILE)["GOMP_parallel"]["calls"] == regions


@each_engine
@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_ten_million_probes(engine, build, implementation):
    program = build("probes.c", compiler=f"mpicc.{implementation}")
    run_job(*recorder(engine), program, env={"OMPI_MCA_mpi_yield_when_idle": 0})
    calls = {row["call"]: row["calls"] for row in sonde_json("mpi", PROFILE)["rows"]}
    assert calls["MPI_Iprobe"] == 10_000_000


@each_engine
@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_ranks_outlive_mpi_abort(engine, build, implementation):
    program = build("aborting.c", compiler=f"mpicc.{implementation}")
    result = run_job(*recorder(engine), *mpirun(implementation, 2), program, check=False)
    assert result.returncode == 9
    assert "cut short" in " ".join(sonde_json("report", PROFILE)["warnings"])
    for rank in (0, 1):
        assert functions(PROFILE, "--rank", rank)["before_the_end"]["inclusive"] > 0
