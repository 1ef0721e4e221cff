"""The rules about threads, ranks and the system: each fires, and is silent without its fault."""

import os

import pytest

from advice.advising import findings, findings_in, is_at
from harness import SONDE, need, record, run, sonde
from mpi_harness import record_job

TWO_THREADS = {"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive"}
PROCESSORS = sorted(os.sched_getaffinity(0))


@pytest.fixture(scope="module")
def in_library(build):
    """Flags that make a program sleep inside a library that is not the user's."""
    library = build("storage.c", "-g0", "-shared", "-fPIC", name="libhdf5.so")
    return ("-Dusleep=store", library)


def test_a_wait_in_a_library_is_blamed_on_its_call(build, in_library):
    (finding,) = findings("blocked", build("system.c", "-pthread", *in_library), "sleep")
    assert is_at(finding, "system.c", "the sleep")
    assert "waits here in store" in finding["evidence"]
    assert "instead of sleeping" in finding["remedy"]


def test_blocked_time(build):
    program = build("system.c", "-pthread")
    (finding,) = findings("blocked", program, "sleep")
    assert is_at(finding, "system.c", "the sleep")
    assert 0.3 < finding["cost"] < 2
    assert not findings("blocked", program, "join one thread")


def test_kernel_time(build):
    program = build("system.c", "-pthread")
    (finding,) = findings("kernel-time", program, "kernel")
    assert finding["share"] > 0.8
    assert "Record with --io" in finding["remedy"]
    assert not findings("kernel-time", program, "compute")


def test_kernel_time_that_an_old_kernel_cannot_place(build):
    command = ("record", "-q", "-o", "p", build("system.c", "-pthread"), "kernel")
    run(need("setarch"), "--uname-2.6", SONDE, *command)
    if "timers" in sonde("info", "p").stdout:
        pytest.skip("the perf clock is denied on this machine")
    (finding,) = findings_in("p", "kernel-time")
    assert "under [kernel]" in finding["remedy"]


def test_more_threads_than_processors(build):
    command = (need("taskset"), "-c", PROCESSORS[0], build("system.c", "-pthread"))
    (finding,) = findings("oversubscription", *command, "three")
    assert "3 threads share 1 processor" in finding["evidence"]
    assert not findings("oversubscription", *command, "one")


def test_too_large_a_team_whose_threads_sleep(build):
    command = (need("taskset"), "-c", PROCESSORS[0], build("teams.c", "-fopenmp"), "imbalance")
    profile = record("p", *command, env={"OMP_NUM_THREADS": 4, "OMP_WAIT_POLICY": "passive"})
    (finding,) = findings_in(profile, "oversubscription")
    assert "4 threads share 1 processor" in finding["evidence"]
    assert "took turns on 1 processor" in sonde("openmp", profile).stdout


@pytest.mark.skipif(len(PROCESSORS) < 2, reason="two threads need two processors")
def test_a_brief_large_team_is_not_blamed_for_the_others(build):
    pinned = (need("taskset"), "-c", f"{PROCESSORS[0]},{PROCESSORS[1]}")
    command = (*pinned, build("teams.c", "-fopenmp"), "imbalance", "large")
    profile = record("p", *command, env={"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive"})
    assert findings_in(profile, "region-imbalance")
    assert not findings_in(profile, "oversubscription")


@pytest.mark.skipif(len(PROCESSORS) < 2, reason="two threads need two processors")
@pytest.mark.parametrize(
    ("kind", "fault", "mark"),
    [
        ("serial-share", "serial", None),
        ("region-imbalance", "imbalance", "a long region"),
        ("lock-contention", "lock", "the lock"),
        ("short-regions", "short", "a short region"),
    ],
)
def test_openmp(build, kind, fault, mark):
    program = build("teams.c", "-fopenmp")
    (finding,) = findings(kind, program, fault, env=TWO_THREADS)
    assert not mark or is_at(finding, "teams.c", mark)
    assert not findings(kind, program, "none", env=TWO_THREADS)


def test_amdahls_bound_follows_from_the_serial_share(build, in_library):
    profile = record("p", build("teams.c", "-fopenmp", *in_library), "serial", env=TWO_THREADS)
    (finding,) = findings_in(profile, "serial-share")
    assert float(finding["evidence"].split("more than ")[1].split()[0]) == pytest.approx(2, abs=0.5)
    assert finding["function"] == "main"


def test_mpi(build, in_library):
    program = build("ranks.c", *in_library, compiler="mpicc.openmpi")
    for fault in ("imbalance", "tiny", "none"):
        record_job(fault, "openmpi", 2, program, fault)
    (finding,) = findings_in("imbalance", "rank-imbalance")
    assert finding["evidence"].startswith("Rank 1 computes")
    assert finding["function"] == "main"
    assert "200,000 calls move 8 B" in findings_in("tiny", "tiny-messages")[0]["evidence"]
    assert not findings_in("none", "rank-imbalance")
    assert not findings_in("none", "tiny-messages")


@pytest.mark.skipif(len(PROCESSORS) < 2, reason="each rank's team must fit by itself")
def test_ranks_that_together_have_too_many_threads(build):
    pinned = (need("taskset"), "-c", f"{PROCESSORS[0]},{PROCESSORS[1]}")
    command = (*pinned, build("teams.c", "-fopenmp"), "imbalance")
    record_job("p", "mpich", 2, *command, env=TWO_THREADS)
    (finding,) = findings_in("p", "oversubscription")
    assert "4 threads of 2 ranks share 2 processors" in finding["evidence"]
    assert "OMP_NUM_THREADS=1" in finding["remedy"]
    assert not findings_in("p", "region-imbalance")


def test_ranks_on_one_processor_are_not_called_imbalanced(build):
    program = build("ranks.c", compiler="mpicc.mpich")
    record_job("p", "mpich", 3, need("taskset"), "-c", PROCESSORS[0], program, "imbalance")
    assert "share 1 processor" in findings_in("p", "oversubscription")[0]["evidence"]
    assert not findings_in("p", "rank-imbalance")
