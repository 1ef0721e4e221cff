"""A summary gives the figures of the whole job, or says that it no longer holds them."""

import filecmp
import os
import shutil
from pathlib import Path

import pytest
from pytest import approx

from harness import SONDE, record, sonde, sonde_json
from mpi.simulated_jobs import LATENCY, Job
from mpi_harness import IMPLEMENTATIONS, mpirun, record_job, run_job, slurm_task
from records import MILLISECOND

# Five batches, and so a tree of two levels.
RANKS = 2100
ROUNDS = 3
BUSIEST, IDLEST, BRIEFLY_LATE = [1500, 700, 2050], 900, 1234
KEPT = "0,700,900,1500,2050"


def radiation(rank):
    """In each round."""
    if rank in BUSIEST:
        return (30 - BUSIEST.index(rank)) * MILLISECOND
    return MILLISECOND if rank == IDLEST else (2 + rank % 7) * MILLISECOND


@pytest.fixture(scope="module")
def large(build, tmp_path_factory):
    """The whole profile and its summary."""
    folder = tmp_path_factory.mktemp("large")
    job = Job(RANKS)
    for _ in range(ROUNDS):
        for rank in range(RANKS):
            job.compute("radiation", radiation(rank), [rank])
        job.allreduce()
        job.compute("chemistry", 5 * MILLISECOND, [BRIEFLY_LATE])
        job.compute("dynamics", 10 * MILLISECOND)
        job.allreduce()
    job.write(folder / "whole", build("model.c"))
    sonde("merge", "--summary", folder / "whole", "-o", folder / "summary")
    return folder / "whole", folder / "summary"


def alike(value):
    """Sums of real numbers differ in their last digits, and equal costs come in any order."""
    if isinstance(value, dict):
        return {key: alike(each) for key, each in value.items() if key not in ("profile", "paths")}
    if isinstance(value, list):
        return sorted((alike(each) for each in value), key=repr)
    return float(f"{value:.5g}") if isinstance(value, float) else value


def test_each_functions_sum_and_extremes_are_those_of_all_ranks(large):
    rows = {row["function"]: row for row in sonde_json("report", large[1])["rows"]}
    seconds = [ROUNDS * radiation(rank) / 1e9 for rank in range(RANKS)]
    figures = [rows["radiation"][key] for key in ("self", "min", "mean", "max", "max_rank")]
    assert figures == approx([sum(seconds), min(seconds), sum(seconds) / RANKS, max(seconds), 1500])
    figures = [rows["chemistry"][key] for key in ("min", "max", "max_rank")]
    assert figures == approx([0, ROUNDS * 0.005, BRIEFLY_LATE])


@pytest.mark.parametrize(
    "reading",
    [
        "report --by line --mine --metric wall",
        "report --by rank",
        "report --by rank,function --rank 700,1500",
        "report --by thread",
        "tree",
        "info",
        "mpi",
        "mpi --by context",
        "mpi --by rank",
        "mpi --rank 900",
        "advise",
    ],
)
def test_it_reads_as_the_whole_does(large, reading):
    whole, summary = (sonde_json(*reading.split(), profile) for profile in large)
    if reading == "advise":
        whole, summary = (
            [row for row in each["rows"] if row["kind"] == "rank-imbalance"]
            for each in (whole, summary)
        )
        assert whole
    assert alike(summary) == alike(whole)


@pytest.mark.parametrize("command", ["scale", "diff"])
def test_it_compares_with_a_small_run_as_the_whole_does(large, build, command):
    job = Job(2)
    job.compute("radiation", 10_000 * MILLISECOND)
    job.allreduce()
    small = job.write(Path("small"), build("model.c"))
    whole, summary = (sonde_json(command, small, profile)["rows"] for profile in large)
    assert alike(summary) == alike(whole) != []


def test_a_merged_profile_can_be_summarised(large):
    sonde("merge", large[0], "-o", "merged")
    sonde("merge", "--summary", "merged", "-o", "s")
    assert alike(sonde_json("report", "s")) == alike(sonde_json("report", large[0]))


def test_waits_go_to_the_late_rank_and_only_a_kept_ones_code_is_named(large):
    result = sonde_json("mpi", large[1], "--by", "cause")
    causes = {(row["rank"], row["function"]): row["caused"] for row in result["rows"]}
    assert causes == {
        (1500, "radiation"): approx(
            ROUNDS * sum(radiation(1500) - radiation(rank) for rank in range(RANKS)) / 1e9, rel=1e-3
        ),
        (BRIEFLY_LATE, "[code not kept]"): approx(ROUNDS * (RANKS - 1) * 0.005, rel=1e-3),
    }
    assert result["transfer"] == approx(2 * ROUNDS * RANKS * LATENCY / 1e9, rel=0.02)


def test_blame_follows_a_chain_through_summed_ranks(build):
    job = Job(24)
    for _ in range(40):
        job.compute("radiation", MILLISECOND, [0])
        for rank in range(23):
            job.compute("dynamics", MILLISECOND // 100, [rank])
            job.send(rank, rank + 1)
    sonde("merge", "--summary", job.write(Path("p"), build("model.c")), "-o", "s")
    first = sonde_json("mpi", "s", "--by", "cause")["rows"][0]
    assert (first["rank"], first["function"]) == (0, "radiation")
    assert first["caused"] == approx(job.waited, rel=0.03)


def test_a_summed_ranks_estimated_wait_lies_within_its_error(build):
    job = Job(40)
    for _ in range(400):
        job.compute("dynamics", MILLISECOND, jitter=MILLISECOND)
        job.allreduce()
    sonde("merge", "--summary", job.write(Path("p"), build("model.c"), rarity=2), "-o", "s")
    result = sonde_json("mpi", "s", "--by", "rank")
    assert result["wait"] == approx(job.waited, abs=result["wait_error"])
    hits = [
        abs(row["wait"] - job.ranks[row["rank"]].waited / 1e9)
        <= row["wait_error"]
        < row["wait"] / 2
        for row in result["rows"]
    ]
    # The error is that of 19 cases in 20.
    assert len(hits) == 40 and sum(hits) >= 35


def test_extremes_that_were_not_kept_are_unknown_rather_than_those_of_the_kept_ranks(large):
    (row,) = (row for row in sonde_json("report", large[1], "--by", "file")["rows"] if row["self"])
    assert (row["min"], row["max"], row["max_rank"]) == (None, None, None)
    assert row["mean"] == approx(row["self"] / RANKS)


@pytest.mark.parametrize(
    ("reading", "named"),
    [
        ("report --rank 0-1", "totals of rank 1"),
        ("report --by rank,function", "--by rank"),
        ("report --by rank --focus radiation", "--focus"),
        ("mpi --focus radiation", "--focus"),
        ("tree --phase start", "--phase"),
        ("report --by phase", "--by phase"),
        ("mpi --by link", "--by link"),
        ("tree --metric peak", "heap"),
        ("memory --by line", "heap"),
        ("locks", "locks"),
        ("io", "files"),
        ("report --metric bytes_written", "files"),
    ],
)
def test_what_it_lacks_is_refused_by_name(large, reading, named):
    result = sonde(*reading.split(), large[1], check=False)
    assert result.returncode != 0 and result.stdout == ""
    message = " ".join(result.stderr.split())
    assert "is a summary" in message and named in message and f"--rank {KEPT}" in message


@pytest.mark.parametrize(("implementation", "tasks"), [("openmpi", 2), ("mpich", 3), ("mpich", 7)])
def test_tasks_give_the_same_bytes_as_one(large, implementation, tasks):
    whole, alone = large
    result = run_job(*mpirun(implementation, tasks), SONDE, "merge", "--summary", whole, "-o", "s")
    assert result.stderr.strip() == "Summarised 2,100 files into s"
    assert filecmp.cmp("s/summary", alone / "summary", shallow=False)


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_one_tasks_failure_is_told_once_and_leaves_nothing(large, implementation):
    shutil.copytree(large[0], "p", copy_function=os.link)
    os.symlink("absent", "p/1-0.process")
    command = [*mpirun(implementation, 2), SONDE, "merge", "--summary", "p", "-o", "s"]
    result = run_job(*command, check=False)
    assert result.returncode != 0 and result.stderr.count("1-0.process") == 1
    assert not Path("s").exists()


def test_without_a_library_the_first_task_works_alone(large):
    command = ["merge", "--summary", large[0], "-o", "s"]
    assert sonde(*command, env=slurm_task(1, 2)).stderr == "" and not Path("s").exists()
    assert "merges alone" in sonde(*command, env=slurm_task(0, 2)).stderr
    assert filecmp.cmp("s/summary", large[1] / "summary", shallow=False)
    absent = {**slurm_task(0, 2), "SONDE_MPI_LIBRARY": "/absent/libmpi.so"}
    assert "SONDE_MPI_LIBRARY" in sonde(*command, env=absent, check=False).stderr


def test_a_real_hybrid_job_reads_as_it_did(build):

    program = shutil.copy(build("many_hybrid.c", "-fopenmp", compiler="mpicc.openmpi"), "program")
    record_job("p", "openmpi", 10, "--memory", f"./{program}")
    os.remove(program)
    sonde("merge", "--summary", "p", "-o", "s")
    kept = sonde("report", "s").stdout.split("only --rank ")[1].split()[0]
    ranks = sorted(sonde_json("mpi", "--by", "rank", "p")["rows"], key=lambda row: row["compute"])
    extremes = {0, *(row["rank"] for row in (ranks[0], *ranks[-3:]))}
    assert extremes <= set(map(int, kept.split(","))) and kept.count(",") < 7
    for reading in ("openmp", "mpi", "mpi --by rank", "memory --rank 0", "mpi --by link --rank 0"):
        whole, summary = (sonde_json(*reading.split(), profile) for profile in "ps")
        assert alike(summary["rows"]) == alike(whole["rows"]) != []
    sizes = [sonde_json("memory", "--by", "rank", profile)["rows"] for profile in "ps"]
    whole, summary = ({row["rank"]: row["peak_resident"] for row in rows} for rows in sizes)
    assert summary == whole and len(whole) == 10
    # Brief threads share their time within a rank here, and within the job there.
    wall = ["report", "--metric", "wall", "--internals"]
    totals = [sonde_json(*wall, profile)["total"] for profile in "ps"]
    assert totals[1] == approx(totals[0])
    sonde("html", "s", "-o", "s.html")


def test_a_few_ranks_are_all_kept_and_read_without_limits(build):
    job = Job(3)
    job.compute("radiation", MILLISECOND, [1])
    job.allreduce()
    job.write(Path("p"), build("model.c"))
    sonde("merge", "--summary", "p", "-o", "s")
    reading = ["report", "--by", "rank,function"]
    assert alike(sonde_json(*reading, "s")) == alike(sonde_json(*reading, "p"))


def test_refusals_leave_nothing(large):
    record("lone", "true")
    record("counted", "--exact", "true")
    for arguments, cause in [
        (["--summary", "lone"], "no ranks"),
        (["--summary", "counted"], "only a sampled profile"),
        (["--summary", large[0], large[0]], "one profile"),
        ([large[1]], "is a summary"),
    ]:
        result = sonde("merge", *arguments, "-o", "new", check=False)
        assert cause in " ".join(result.stderr.split()) and not Path("new").exists()
    assert "is a summary" in sonde("report", "lone", large[1], check=False).stderr


def test_a_cut_summary_is_refused_or_says_what_it_lacks(large):
    shutil.copytree(large[1], "s")
    contents = Path("s/summary").read_bytes()
    Path("s/summary").write_bytes(contents[:-5])
    assert "missing" in " ".join(sonde_json("report", "s")["warnings"])
    Path("s/summary").write_bytes(contents[: len(contents) // 2])
    assert "damaged" in sonde("report", "s", check=False).stderr
