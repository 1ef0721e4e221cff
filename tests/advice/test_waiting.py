"""The rules about threads, ranks and the system: each fires, and is silent without its fault."""

import os

from advice.advising import findings, findings_in, is_at
from harness import need
from mpi_harness import record_job

TWO_THREADS = {"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive"}
PROCESSORS = sorted(os.sched_getaffinity(0))


def test_blocked_time(build):
    program = build("system.c", "-pthread")
    (finding,) = findings("blocked", program, "sleep")
    assert is_at(finding, "system.c", "the sleep")
    assert 0.3 < finding["cost"] < 2
    assert not findings("blocked", program, "join one thread")


def test_kernel_time(build):
    program = build("system.c", "-pthread")
    assert findings("kernel-time", program, "kernel")[0]["share"] > 0.8
    assert not findings("kernel-time", program, "compute")


def test_more_threads_than_processors(build):
    command = (need("taskset"), "-c", PROCESSORS[0], build("system.c", "-pthread"))
    (finding,) = findings("oversubscription", *command, "three")
    assert "3 busy threads share 1 processor" in finding["evidence"]
    assert not findings("oversubscription", *command, "one")


def test_mpi(build):
    program = build("ranks.c", compiler="mpicc.openmpi")
    for fault in ("imbalance", "tiny", "none"):
        record_job(fault, "openmpi", 2, program, fault)
    (finding,) = findings_in("imbalance", "rank-imbalance")
    assert finding["evidence"].startswith("Rank 1 computes")
    assert "200,000 calls move 8 B" in findings_in("tiny", "tiny-messages")[0]["evidence"]
    assert not findings_in("none", "rank-imbalance")
    assert not findings_in("none", "tiny-messages")
