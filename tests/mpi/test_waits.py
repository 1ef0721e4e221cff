"""Who makes the others wait, in real runs whose programs measure it themselves."""

import itertools
import json
from pathlib import Path

import pytest
from pytest import approx

from harness import line_of, record, sonde, sonde_json
from mpi_harness import IMPLEMENTATIONS, record_job

PROGRAMS = Path(__file__).parent / "programs"
FLAGS = ("-fno-inline", "-fno-ipa-icf", "-fno-optimize-sibling-calls", "-lm")
# The program reads its clock before each call, and at a new site sonde first walks the stack.
FIRST_CALL = 1e-3
LATE_IN_RADIATION = [
    *("collective", "subcommunicator", "nonblocking", "neighbors"),
    *("pipeline", "receiver", "halo", "persistent", "probing", "intercommunicator"),
    *("truncated", "many_tags", "fence", "file_view"),
]
RUNS = {
    "long": (0.05, 2, "collective", "alternating", "pipeline", "halo", "masked", "rare"),
    # The watcher must meet each sleep, and looks only every 15 ms or so.
    "asleep": (0.2, 2, "sleeping"),
    "kinds": (0.01, 4, *LATE_IN_RADIATION, "polling", "progress", "bulk"),
    "threads": (0.01, 4, "collective", "threaded"),
    "mpi 4": (0.01, 4, "collective", "persistent_sums", "partitioned"),
    "short": (0.0001, 300, "collective", "alternating", "receiver", "halo"),
}


def names(row, function):
    """A routine with several callers is the callee of each."""
    return function in (row["function"], row["callee"])


class Run:
    """What the program measured, by pattern and waiting rank."""

    def __init__(self, profile, job):
        self.profile, self.stolen = profile, job.stolen
        # What may pass between the program's clock and sonde's.
        self.lag = FIRST_CALL + job.stolen
        lines = [line.split() for line in job.stdout.splitlines()]
        self.waited, self.explained, self.delayed, self.in_calls = (
            {(line[0], int(line[1])): float(line[column]) for line in lines}
            for column in range(2, 6)
        )

    def result(self, pattern, rank=0):
        choice = ("--focus", pattern, "--rank", rank)
        return sonde_json("mpi", self.profile, "--by", "cause", *choice)

    def check(self, pattern, function, rank=0):
        """The two bounds agree, unless a busy machine adds delays of its own."""
        result = self.result(pattern, rank)
        waited, explained = self.waited[pattern, rank], self.explained[pattern, rank]
        # A stall between the late rank's clock and its call is a wait that only sonde sees.
        most = max(1.1 * waited, self.in_calls[pattern, rank]) + FIRST_CALL
        assert 0.9 * waited - self.lag <= result["wait"] <= most
        rows = [row for row in result["rows"] if names(row, function) and row["rank"] != rank]
        caused = sum(row["caused"] for row in rows)
        # A stall counts with the next sample, which may be in this function or in another.
        slack = max(waited, result["wait"]) - explained + self.stolen
        # On a busy machine a long gap may also have had hardly a sample, which the error tells.
        if any("queued" in warning for warning in result["warnings"]):
            slack += sum(row["caused_error"] for row in result["rows"])
        assert 0.9 * explained - slack <= caused <= 1.1 * self.delayed[pattern, rank] + slack


@pytest.fixture(scope="module", params=IMPLEMENTATIONS)
def runs(request, build, tmp_path_factory):
    program = build("delays.c", *FLAGS, compiler=f"mpicc.{request.param}")
    made = {}

    def get(name):
        if name == "mpi 4" and request.param == "openmpi":
            pytest.skip("Open MPI 4.1 has no MPI_Allreduce_init")
        if name not in made:
            profile = tmp_path_factory.mktemp(name) / "p"
            # Short delays add up to 30 ms, and 10% of that takes a few hundred samples.
            rate = 10000 if name == "short" else 2000
            command = ("-q", "--rate", rate, program, *RUNS[name])
            made[name] = Run(profile, record_job(profile, request.param, 2, *command))
        return made[name]

    return get


@pytest.mark.parametrize("pattern", LATE_IN_RADIATION)
def test_each_kind_of_call(runs, pattern):
    runs("kinds").check(pattern, "radiation")


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        *(("long", pattern) for pattern in ("collective", "pipeline", "halo")),
        *(("short", pattern) for pattern in ("collective", "receiver", "halo")),
    ],
)
def test_delays_of_50_ms_and_100_microseconds(runs, name, pattern):
    runs(name).check(pattern, "radiation")


@pytest.mark.parametrize("name", ["long", "short"])
def test_ranks_that_take_turns(runs, name):
    runs(name).check("alternating", "radiation", rank=1)
    runs(name).check("alternating", "chemistry", rank=0)


def test_threads_on_communicators_that_were_made_in_different_orders(runs):
    runs("threads").check("threaded", "radiation")


@pytest.fixture(scope="module")
def misordered(build, tmp_path_factory):
    layer = build("slow_posts.c", "-shared", "-fPIC", compiler="mpicc.mpich", name="libslow.so")
    program = build("misordered.c", *FLAGS, layer, compiler="mpicc.mpich")
    profile = tmp_path_factory.mktemp("misordered") / "p"
    return profile, record_job(profile, "mpich", 2, "-q", program).stdout.split()


def test_threads_that_race_to_post_one_receive(misordered):
    profile, (after_send,) = misordered
    result = sonde_json("mpi", profile, "--focus", "receive_timed", "--rank", 0)
    # With the other thread's message, all of its 0.2 s would be transfer.
    assert result["wait"] + result["transfer"] == approx(result["total"])
    assert result["transfer"] <= float(after_send) + 1e-3


def test_a_receive_that_is_paired_with_the_wrong_send_is_told(misordered):
    result = sonde_json("mpi", misordered[0], "--focus", "wild_first", "--rank", 0)
    assert any("wrong send" in warning for warning in result["warnings"])
    # The second message is sent at least 0.2 s after the first has arrived.
    assert result["wait_error"] > 0.99 * min(0.2, result["total"])


def test_a_wildcard_that_was_overtaken_is_told(misordered):
    warnings = sonde_json("mpi", misordered[0], "--focus", "wild_last", "--rank", 0)["warnings"]
    assert any("was overtaken" in warning for warning in warnings)


def test_persistent_collectives_that_are_started_in_different_orders(runs):
    runs("mpi 4").check("persistent_sums", "radiation")


def test_a_partitioned_message_is_as_late_as_its_last_partition(runs):
    runs("mpi 4").check("partitioned", "radiation")


def test_a_sleep_is_a_cause_too(runs):
    runs("asleep").check("sleeping", "nap")


def test_work_that_both_ranks_do_is_not_the_cause(runs):
    first = runs("long").result("masked")["rows"][0]
    assert (first["function"], first["callee"]) == ("radiation", "spin")
    assert first["line"] == line_of(PROGRAMS / "delays.c", "in radiation")


def test_polling_is_waiting(runs):
    run = runs("kinds")
    result = sonde_json("mpi", run.profile, "--focus", "polling", "--rank", 0)
    (tests,) = [row for row in result["rows"] if row["call"] == "MPI_Test"]
    # The loop probes too, and what passes between two polls is not time in MPI.
    assert 0.3 * tests["time"] < tests["wait"] <= 1.1 * run.waited["polling", 0] + run.stolen
    assert any(names(row, "radiation") for row in run.result("polling")["rows"][:2])


def test_a_sender_waits_for_a_receiver_that_has_posted_but_computes(runs):
    run = runs("kinds")
    rows = sonde_json("mpi", run.profile, "--focus", "progress")["rows"]
    (send,) = [row for row in rows if row["call"] == "MPI_Ssend"]
    assert send["wait"] == approx(run.waited["progress", 0], rel=0.1, abs=run.lag)


def test_large_messages_without_a_delay_are_transfer(runs):
    run = runs("kinds")
    result = sonde_json("mpi", run.profile, "--focus", "bulk")
    waited = run.waited["bulk", 0] + run.waited["bulk", 1]
    # A stall between a rank's clock and its call moves the wait by as much as it takes.
    unseen = run.in_calls["bulk", 0] + run.in_calls["bulk", 1] - result["total"]
    assert result["wait"] == approx(waited, abs=0.01 * result["total"] + max(run.lag, unseen))
    assert result["wait"] + result["transfer"] == approx(result["total"])


def test_a_few_long_waits_are_kept_among_many_calls_in_a_small_file(runs):
    run = runs("long")
    rows = sonde_json("mpi", run.profile, "--focus", "rare", "--rank", 0)["rows"]
    (reduction,) = [row for row in rows if row["function"] == "reduce"]
    assert reduction["wait"] == approx(run.waited["rare", 0], rel=0.1, abs=run.lag)
    assert max(path.stat().st_size for path in run.profile.glob("*.process")) < 2_000_000


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_fortran(build, implementation):
    program = build("late.f90", *FLAGS, compiler=f"mpif90.{implementation}")
    output = record_job("p", implementation, 2, "-q", program).stdout
    waited = {int(rank): float(time) for rank, time in map(str.split, output.splitlines())}
    rows = sonde_json("mpi", "p", "--by", "cause")["rows"]
    assert {(row["rank"], row["function"]) for row in rows[:2]} == {
        (0, "physics::radiation"),
        (1, "physics::chemistry"),
    }
    ranks = sonde_json("mpi", "p", "--by", "rank")["rows"]
    assert {rank["rank"]: rank["wait"] for rank in ranks} == approx(waited, rel=0.1)


def test_phases_and_windows_choose_the_waits(build):
    program = build("delays.c", *FLAGS, compiler="mpicc.openmpi")
    options = ("-q", "--phase-at", "sleeping", program, 0.2, 1, "collective", "sleeping")
    run = Run("p", record_job("p", "openmpi", 2, *options))
    asleep = sonde_json("mpi", "p", "--by", "cause", "--phase", "sleeping", "--focus", "reduce")
    assert asleep["wait"] == approx(run.waited["sleeping", 0], rel=0.1, abs=run.lag)
    # Windows that cut through the two long waits share them out.
    edges = [step / 8 for step in range(1, 6)]
    windows = [("--to", edges[0]), ("--from", edges[-1])]
    windows += [("--from", start, "--to", end) for start, end in itertools.pairwise(edges)]
    parts = [sonde("mpi", "p", "--format", "json", *window, check=False) for window in windows]
    waits = [json.loads(part.stdout)["wait"] or 0 for part in parts if part.returncode == 0]
    assert sum(waits) == approx(sonde_json("mpi", "p")["wait"], rel=0.05)


def test_a_profile_without_times_refuses_the_causes(build):
    program = build("uneven.c", compiler="mpicc.mpich")
    result = sonde("mpi", record("p", "--exact", program), "--by", "cause", check=False)
    assert result.returncode == 1 and "without --exact" in result.stderr
