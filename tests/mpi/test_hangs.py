"""A killed job's open calls, its groups of ranks, and its deadlock."""

import csv
import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from harness import SONDE, line_of, sonde, sonde_json
from mpi_harness import IMPLEMENTATIONS, SETTINGS, mpirun, record_job

SOURCE = Path(__file__).parent / "programs" / "hangs.c"
SETTING_UP = ("MPI_Init_thread", "MPI_Comm_split", "MPI_Intercomm_create")


def compile_for(build, implementation):
    flags = ["-fno-inline", "-fno-optimize-sibling-calls", "-w"]
    return build("hangs.c", *flags, compiler=f"mpicc.{implementation}")


def stands_still(ranks, seconds):
    result = sonde("mpi", "p", "--format", "json", check=False)
    groups = json.loads(result.stdout)["open_groups"] if result.returncode == 0 else []
    still = [g for g in groups if (g["time"] or 0) >= seconds and g["call"] not in SETTING_UP]
    return sum(len(group["ranks"]) for group in still) == ranks


def kill_when_hung(build, implementation, ranks, way, seconds=0.3, threads=1):
    """Reads the profile while the job runs. Returns what `sonde mpi` says, and the job's time."""
    program = compile_for(build, implementation)
    command = [*mpirun(implementation, ranks), SONDE, "record", "-q", "-o", "p", program, way]
    env = {**os.environ, **{name: str(value) for name, value in SETTINGS.items()}}
    start = time.monotonic()
    with subprocess.Popen(map(str, command), env=env, stdout=subprocess.DEVNULL) as job:
        try:
            while not stands_still(ranks * threads, seconds):
                assert time.monotonic() < start + 60
                time.sleep(0.25)
        finally:
            job.terminate()
            try:
                job.wait(15)
            except subprocess.TimeoutExpired:
                job.kill()  # Open MPI's mpirun can hang after its ranks have ended.
    return sonde_json("mpi", "p"), time.monotonic() - start


def calls(mpi):
    return [(row["rank"], row["call"], row["peer"], row["tag"]) for row in mpi["open_calls"]]


def hang_findings():
    return [row for row in sonde_json("advise", "p")["rows"] if row["kind"] == "hang"]


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_a_receive_against_a_barrier(build, implementation):
    mpi, elapsed = kill_when_hung(build, implementation, 3, "receive")
    barriers = [(rank, "MPI_Barrier", None, None) for rank in [1, 2]]
    assert calls(mpi) == [(0, "MPI_Recv", 1, 77), *barriers]
    assert all(0.3 <= row["time"] < elapsed for row in mpi["open_calls"])
    assert [(g["ranks"], g["waits_for"], g["line"]) for g in mpi["open_groups"]] == [
        ([0], [1], line_of(SOURCE, "never sent")),
        ([1, 2], [0], line_of(SOURCE, "never left")),
    ]
    assert mpi["wait"] == pytest.approx(sum(row["time"] for row in mpi["open_calls"]), rel=0.1)
    assert mpi["cycle"] == [0, 1]
    (receive,) = [row for row in mpi["rows"] if row["call"] == "MPI_Recv"]
    assert receive["wait"] == pytest.approx(receive["time"], rel=0.01)
    text = " ".join(sonde("mpi", "p").stdout.split())
    assert "0 → 1 → 0" in text and "with tag 77" in text and "1-2 MPI_Barrier" in text
    rows = csv.DictReader(sonde("mpi", "p", "--by", "open", "-f", "csv").stdout.splitlines())
    assert [row["call"] for row in rows] == ["MPI_Recv", "MPI_Barrier"]
    (finding,) = hang_findings()
    assert finding["line"] == line_of(SOURCE, "never sent")

    alone = sonde_json("mpi", "p", "--rank", "2")
    assert (calls(alone), alone["cycle"]) == (barriers[1:], [0, 1])
    sonde("merge", "p", "-o", "merged")
    assert sonde_json("mpi", "merged")["open_calls"] == mpi["open_calls"]


def test_peers_are_ranks_of_the_world(build):
    mpi, _ = kill_when_hung(build, "mpich", 3, "ring")
    assert calls(mpi) == [(rank, "MPI_Ssend", (rank - 1) % 3, 5) for rank in range(3)]
    assert mpi["cycle"] == [0, 2, 1]
    assert len(mpi["open_groups"]) == 1


def test_peers_across_an_intercommunicator(build):
    mpi, _ = kill_when_hung(build, "openmpi", 6, "bridge")
    assert calls(mpi)[0] == (0, "MPI_Recv", 5, 6)
    assert [(g["ranks"], g["waits_for"]) for g in mpi["open_groups"]] == [
        ([0], [5]),
        ([1, 2, 3, 4, 5], [0]),
    ]
    assert mpi["cycle"] == [0, 5]


def test_each_thread_has_its_own_open_call(build):
    mpi, _ = kill_when_hung(build, "openmpi", 2, "threads", threads=2)
    assert calls(mpi) == [(rank, "MPI_Recv", 1 - rank, tag) for rank in (0, 1) for tag in (1, 2)]
    assert mpi["cycle"] == [0, 1]


def test_a_rank_outside_mpi_is_the_cause_and_no_deadlock(build):
    mpi, _ = kill_when_hung(build, "mpich", 3, "sleeper", seconds=1)
    assert mpi["cycle"] == []
    partners = [(each["peer"], each["tag"]) for each in mpi["open_calls"][0]["partners"]]
    assert partners == [(1, 1), (2, 2)]
    assert [(g["ranks"], g["state"]) for g in mpi["open_groups"]][2] == ([2], "asleep")
    assert "rank 2, which was asleep in read_input" in mpi["verdict"]
    (finding,) = hang_findings()
    assert finding["line"] == line_of(SOURCE, "for ever")


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_polling_for_a_rank_that_is_finalising(build, implementation):
    mpi, _ = kill_when_hung(build, implementation, 2, "poll")
    assert calls(mpi) == [(0, "MPI_Iprobe", None, None), (1, "MPI_Finalize", None, None)]
    assert mpi["cycle"] == [0, 1]


def test_a_poll_has_all_its_partners_at_any_moment(build):
    mpi, _ = kill_when_hung(build, "openmpi", 2, "requests")
    partners = [[each["tag"] for each in row["partners"]] for row in mpi["open_calls"]]
    assert partners == [list(range(16))] * 2
    assert mpi["cycle"] == [0, 1]


def test_a_finished_job_has_no_open_call(build):
    record_job("p", "mpich", 2, compile_for(build, "mpich"), "none")
    mpi = sonde_json("mpi", "p")
    assert (mpi["open_calls"], mpi["cycle"], mpi["verdict"]) == ([], [], None)
    assert hang_findings() == []
