"""Who makes the others wait, in jobs with more ranks and hosts than this machine has."""

import csv
import io
import random
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from harness import sonde, sonde_json
from mpi.simulated_jobs import LATENCY, Clock, Job
from records import MILLISECOND, record

MICROSECOND = 1000


@pytest.fixture
def write(build):
    return lambda job, name="p", **options: job.write(Path(name), build("model.c"), **options)


def causes(profile, *options):
    """The seconds by rank and function, without the slight ones."""
    result = sonde_json("mpi", profile, "--by", "cause", "--top", 0, *options)
    seconds = Counter()
    for row in result["rows"]:
        seconds[row["rank"], row["function"]] += row["caused"]
    return {key: value for key, value in seconds.items() if value > 0.03 * result["wait"]}


def taking_turns(size, rounds, delay, clocks=None):
    job = Job(size, clocks)
    for _ in range(rounds):
        for rank, function in ((0, "radiation"), (size - 1, "chemistry")):
            job.compute(function, delay, [rank])
            job.compute("dynamics", 2 * delay)
            job.allreduce()
    return job


def pipeline(size, rounds, delay, clocks=None):
    job = Job(size, clocks)
    for _ in range(rounds):
        job.compute("radiation", delay, [0])
        for rank in range(size):
            job.compute("dynamics", delay // 100, [rank])
            if rank + 1 < size:
                job.send(rank, rank + 1)
    return job


def halo(size, rounds, delay, clocks=None, **options):
    job = Job(size, clocks)
    for _ in range(rounds):
        job.compute("radiation", delay, [3])
        job.compute("dynamics", 3 * delay, jitter=delay // 20)
        job.exchange(**options)
    return job


@pytest.mark.parametrize("delay", [100 * MICROSECOND, 50 * MILLISECOND])
def test_the_cause_is_what_the_late_rank_ran_for_longer_not_what_it_ran_last(write, delay):
    profile = write(taking_turns(32, 10, delay))
    each = approx(31 * 10 * delay / 1e9, rel=1e-3)
    assert causes(profile) == {(0, "radiation"): each, (31, "chemistry"): each}
    result = sonde_json("mpi", profile)
    assert result["transfer"] == approx(32 * 20 * LATENCY / 1e9, rel=1e-2)
    assert result["wait_error"] == 0 and result["rows"][0]["wait"] == result["wait"]
    # In a round the busiest rank computes for 5 delays, and waits for one.
    assert result["serialisation_efficiency"] == approx(5 / 6, rel=1e-4)
    assert result["transfer_efficiency"] == approx(6 * delay / (6 * delay + 2 * LATENCY), rel=1e-4)


def test_a_choice_of_ranks_chooses_the_waits_but_not_their_causes(write):
    profile = write(taking_turns(4, 10, MILLISECOND))
    assert causes(profile, "--rank", 0) == {(3, "chemistry"): approx(0.01, rel=1e-3)}
    ranks = sonde_json("mpi", profile, "--by", "rank")["rows"]
    assert [rank["wait"] for rank in ranks] == approx([0.01, 0.02, 0.02, 0.01], rel=1e-3)


@pytest.mark.parametrize("pattern", [pipeline, halo])
def test_blame_follows_a_chain_of_waits_to_its_start(write, pattern):
    job = pattern(12, 60, MILLISECOND)
    late = 0 if pattern is pipeline else 3
    assert causes(write(job)) == {(late, "radiation"): approx(job.waited, rel=0.03)}


def test_a_chain_may_pass_through_other_communicators(write):
    job = Job(6)
    for _ in range(20):
        job.compute("chemistry", MILLISECOND, [5])
        job.allreduce([3, 4, 5])
        job.allreduce([0, 1, 2, 3])
        job.allreduce()
    assert causes(write(job)) == {(5, "chemistry"): approx(5 * 20 * 1e-3, rel=0.02)}


@pytest.mark.parametrize("forgetful", [0, 1])
def test_a_gap_that_only_one_rank_kept_is_no_difference_between_them(write, forgetful):
    job = Job(2)
    for _ in range(3):
        job.compute("dynamics", 10 * MILLISECOND)
        job.allreduce()
    del job.ranks[forgetful].past[-4]
    job.compute("radiation", MILLISECOND, [1])
    job.send(1, 0)
    assert causes(write(job)) == {(1, "radiation"): approx(1e-3, rel=1e-3)}


def test_waiting_for_messages_under_way_is_the_networks_fault(write):
    job = Job(2)
    for _ in range(100):
        job.compute("dynamics", LATENCY // 2, [0])
        job.send(0, 1)
        job.compute("dynamics", LATENCY // 2, [1])
        job.send(1, 0)
    result = sonde_json("mpi", write(job))
    # With no latency, only the two ranks' computing would be left of each round.
    assert result["transfer_efficiency"] == approx(1 / 3, rel=0.1)
    assert result["serialisation_efficiency"] == approx(1 / 2, rel=0.1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: pipeline(6, 1000, 100 * MICROSECOND),
        lambda: halo(8, 500, 100 * MICROSECOND),
        lambda: halo(8, 500, 100 * MICROSECOND, reach=2, has_one_lot=False),
    ],
    ids=["pipeline", "halo", "halo whose messages are kept apart"],
)
def test_one_operation_in_eight_is_enough(write, make):
    job = make()
    result = sonde_json("mpi", write(job, rarity=3), "--by", "cause")
    first = result["rows"][0]
    assert first["function"] == "radiation" and first["caused"] == approx(job.waited, rel=0.1)
    assert 0 < result["wait_error"] < 0.3 * job.waited
    assert result["wait"] == approx(job.waited, abs=result["wait_error"])


def test_errors_cover_the_truth_and_are_not_far_too_wide(write):
    misses, errors = [], []
    for seed in range(20):
        job = Job(3)
        job.random = random.Random(seed)
        for _ in range(600):
            job.compute("radiation", job.random.choice([0, 0, LATENCY, 3 * LATENCY]), [0])
            job.allreduce()
        result = sonde_json("mpi", write(job, f"p{seed}", rarity=3))
        misses.append(abs(result["wait"] - job.waited))
        errors.append(result["wait_error"])
    assert sum(miss > error for miss, error in zip(misses, errors, strict=True)) <= 3
    assert sum(errors) < 6 * sum(misses)


def test_one_long_wait_among_many_calls_is_not_missed(write):
    job = Job(4)
    for step in range(2000):
        job.compute("chemistry", 500 * MILLISECOND if step == 1234 else 0, [2])
        job.compute("dynamics", 20 * MICROSECOND)
        job.allreduce()
    profile = write(job, rarity=8, sure_shift=26)
    assert causes(profile) == {(2, "chemistry"): approx(1.5, rel=1e-3)}


@pytest.mark.parametrize("pattern", [taking_turns, pipeline, halo])
def test_hosts_clocks_are_aligned_from_the_run(write, pattern):
    draw = random.Random(1)
    clocks = [
        Clock(draw.randrange(-(10**10), 10**10), draw.uniform(-2e-4, 2e-4), 20 * MICROSECOND)
        for _ in range(6)
    ]
    expected = causes(write(pattern(6, 300, 100 * MICROSECOND), "true"))
    profile = write(pattern(6, 300, 100 * MICROSECOND, clocks))
    # Messages that are prompt only one way leave each host one latency off its neighbour.
    assert causes(profile) == approx(expected, rel=0.01 if pattern is taking_turns else 0.1)
    assert sonde_json("mpi", profile)["clock_error"] < 3 * LATENCY


def test_summed_runs_are_matched_apart(write):
    first = write(taking_turns(4, 10, MILLISECOND), "first")
    second = write(taking_turns(4, 10, 2 * MILLISECOND), "second", start=10**10)
    sonde("merge", first, second, "-o", "both")
    each = approx(3 * 10 * 3e-3, rel=1e-3)
    assert causes("both") == {(0, "radiation"): each, (3, "chemistry"): each}


def test_a_missing_rank_is_warned_of_and_widens_the_error(write):
    job = taking_turns(4, 10, MILLISECOND)
    profile = write(job)
    (profile / "0-3.process").unlink()
    result = sonde_json("mpi", profile)
    assert any("a partner's record is missing" in warning for warning in result["warnings"])
    truth = job.waited - job.ranks[3].waited / 1e9
    assert result["wait"] < truth < result["wait"] + result["wait_error"]


@pytest.mark.parametrize(
    "call, words",
    [("MPI_File_write", "File calls"), ("MPI_Win_flush", "One-sided"), ("MPI_Iprobe", "probes")],
)
def test_what_lowers_the_transfer_efficiency_without_a_network_is_told(write, call, words):
    job = Job(2)
    job.compute("dynamics", 300 * MILLISECOND)
    job.allreduce()
    for rank in job.ranks:
        rank.call_alone(call, 100 * MILLISECOND)
    result = sonde_json("mpi", write(job))
    assert result["transfer_efficiency"] == approx(0.75, abs=1e-3)
    (warning,) = result["warnings"]
    assert words in warning and "25.0% of the run" in warning


def test_text_and_csv(write):
    profile = write(taking_turns(2, 10, 5 * MILLISECOND))
    text = sonde("mpi", profile).stdout
    assert "Serialisation efficiency 83.3%" in text
    assert any(line.startswith("50.0 ms") and " radiation " in line for line in text.splitlines())
    table = sonde("mpi", profile, "--by", "cause", "--format", "csv").stdout
    rows = sorted(csv.DictReader(io.StringIO(table)), key=lambda row: row["rank"])
    assert [(row["function"], Path(row["file"]).name, row["call"]) for row in rows] == [
        ("radiation", "model.c", "MPI_Allreduce"),
        ("chemistry", "model.c", "MPI_Allreduce"),
    ]


def late_findings(profile):
    rows = sonde_json("advise", profile)["rows"]
    return {row["function"]: row["cost"] for row in rows if row["kind"] == "late-rank"}


def test_advice_names_the_late_code_and_is_silent_once_it_is_balanced(write):
    each = approx(0.1, rel=1e-3)
    assert late_findings(write(taking_turns(2, 10, 10 * MILLISECOND))) == {
        "radiation": each,
        "chemistry": each,
    }
    balanced = Job(2)
    for function in ("radiation", "chemistry") * 10:
        balanced.compute(function, 5 * MILLISECOND)
        balanced.allreduce()
    assert late_findings(write(balanced, "balanced")) == {}
    assert "No rank waited" in sonde("mpi", "balanced", "--by", "cause").stdout


@pytest.mark.parametrize(
    "bad",
    [
        record(144, 5, 0, 5, 9, 0, 10),
        record(144, 5, 0, 9, 9, 0, 10, 1, 1, 99, 11, 1, 1, 0, 1, 1, 1, 0, 0),
        record(144, 5, 0, 9, 9, 0, 10, 1, 1, 0, 11, 1, 1, 0, 1, 1, 1, 0, 7),
        record(145, 0, 128, 1, 1, 1, 0, 0),
    ],
    ids=["a clock that stands", "an unknown site", "too long a past", "no such length"],
)
def test_a_record_that_makes_no_sense_is_damage(write, bad):
    profile = write(taking_turns(2, 10, MILLISECOND))
    with open(profile / "0-0.process", "ab") as file:
        file.write(bad)
    result = sonde_json("mpi", profile)
    assert result["wait"] == approx(0.02, rel=1e-3)
    assert any("damaged" in warning for warning in result["warnings"])
