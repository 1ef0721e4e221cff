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
    assert len(rows) == 1000 and all(row["finished"] for row in rows)


@each_engine
def test_a_million_short_regions(engine, build):
    program = build(ROOT / "tests" / "openmp" / "programs" / "short_regions.c", "-fopenmp")
    # Spinning threads would wait a time slice for each other on a loaded machine.
    run(*recorder(engine), program, 1_000_000, 100, 0, env={"OMP_WAIT_POLICY": "passive"})
    if engine == "sampled":
        assert [row["instances"] for row in sonde_json("openmp", PROFILE)["rows"]] == [1_000_000]
    else:
        assert functions(PROFILE)["GOMP_parallel"]["calls"] == 1_000_000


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
