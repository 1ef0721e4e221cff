"""`sonde scale` on a program that loses a known time to each cause."""

import csv
import io
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import ROOT, record, sonde, sonde_json, wall_samples
from mpi.simulated_jobs import Job
from mpi_harness import record_job
from records import MILLISECOND

SECONDS = {"strong1": 2.8, "strong2": 2.1, "strong4": 1.5, "weak1": 0.8, "weak4": 0.8}
# On 4 workers. set_up and read_input take 0.6 s for 0.15, skewed 0.3 for 0.15, crowded 0.4 for 0.2.
LOSSES = {"serial": 0.45, "imbalance": 0.15, "slower": 0.2}
FUNCTIONS = {"set_up": 0.3, "crowded": 0.2, "read_input": 0.15, "skewed": 0.15, "even": 0}


def blur(*profiles):
    """A sleep's stack is seen from outside, so its length is off by up to the gap between two
    looks of the watcher. The gaps grow, and none is twice their mean in the last sleep."""

    def mean_gap(profile):
        seconds = sonde_json("report", profile, "--metric", "wall", "--focus", "crowded")["total"]
        return seconds / wall_samples(profile, "--focus", "crowded")

    return 2 * max(map(mean_gap, profiles))


@pytest.fixture(scope="module")
def recordings(build, tmp_path_factory):
    """Each run's profile, and by how much the machine delayed it or its watcher."""
    folder = tmp_path_factory.mktemp("runs")
    program = build("planted.c", "-fopenmp")

    def record_threads(name):
        settings = {"OMP_NUM_THREADS": name[-1], "OMP_WAIT_POLICY": "passive"}
        result = sonde("record", "-q", "-o", folder / name, program, name[:-1], env=settings)
        elapsed = sonde_json("info", folder / name)["elapsed"]
        return folder / name, elapsed - SECONDS[name] + result.stolen

    with ThreadPoolExecutor(len(SECONDS)) as pool:
        return dict(zip(SECONDS, pool.map(record_threads, SECONDS), strict=True))


@pytest.fixture(scope="module")
def runs(recordings):
    return {name: profile for name, (profile, _) in recordings.items()}


@pytest.fixture(scope="module")
def slack(recordings, runs):
    return blur(runs["strong1"], runs["strong4"]) + max(late for _, late in recordings.values())


def assert_planted_losses(result, slack):
    last = result["runs"][-1]
    assert sum(last["loss_by_cause"].values()) == pytest.approx(last["loss"])
    assert last["loss"] == pytest.approx(last["elapsed"] - result["runs"][0]["elapsed"] / 4)
    assert last["loss"] == pytest.approx(sum(LOSSES.values()), abs=slack)
    for name, seconds in FUNCTIONS.items():
        rows = [row for row in result["rows"] if row["function"].split()[0] == name]
        assert sum(row["loss"][-1] for row in rows) == pytest.approx(seconds, abs=slack), name


def test_threads_lose_what_was_planted(runs, slack):
    result = sonde_json("scale", runs["strong4"], runs["strong1"], runs["strong2"])
    first, _, last = result["runs"]
    assert [(run["ranks"], run["threads"]) for run in result["runs"]] == [(1, 1), (1, 2), (1, 4)]
    assert (first["speedup"], first["efficiency"], first["loss"]) == (1, 1, 0)
    assert last["speedup"] == pytest.approx(first["elapsed"] / last["elapsed"])
    assert last["efficiency"] == pytest.approx(last["speedup"] / 4)
    assert_planted_losses(result, slack)
    for cause, seconds in LOSSES.items():
        assert last["loss_by_cause"][cause] == pytest.approx(seconds, abs=slack), cause
    losses = [row["loss"][-1] for row in result["rows"]]
    assert losses == sorted(losses, reverse=True)


def test_only_own_functions_are_listed(runs):
    rows = sonde_json("scale", runs["strong1"], runs["strong4"], "--top", 0)["rows"]
    others = {row["function"] for row in rows if not row["file"]}
    assert others <= {"[outside own code]"} and len(rows) >= len(FUNCTIONS)
    assert {Path(row["file"]).name for row in rows if row["file"]} <= {"planted.c", "work.h"}


def test_ranks_lose_what_was_planted_in_a_phase(build):
    program = build("planted.c", "-Wno-unknown-pragmas", compiler="mpicc.openmpi")
    lateness = []
    for ranks in (1, 4):
        job = record_job(f"run{ranks}", "openmpi", ranks, program)
        elapsed = max(map(float, job.stdout.split()))
        lateness.append(elapsed - SECONDS[f"strong{ranks}"] + job.stolen)
    slack = blur("run1", "run4") + max(lateness)
    result = sonde_json("scale", "run1", "run4", "--phase", "level 1")
    assert [(run["ranks"], run["threads"]) for run in result["runs"]] == [(1, 1), (4, 1)]
    assert_planted_losses(result, slack)
    without_mpi = sonde_json("scale", "run1", "run4", "--phase", "level 1", "--focus", "skewed")
    assert without_mpi["runs"][-1]["loss_by_cause"]["imbalance"] == pytest.approx(0.15, abs=slack)


@pytest.mark.parametrize(
    ("alone", "shared", "cause"),
    [
        (400, [400, 400, 400, 400], "serial"),
        (200, [0, 0, 0, 200], "serial"),
        (600, [100, 100, 100, 300], "imbalance"),
        (800, [400, 400, 400, 400], "slower"),
    ],
    ids=["repeated", "lone", "skewed", "crowded"],
)
def test_each_loss_of_ranks_has_its_cause(build, alone, shared, cause):
    """In a real job this short, the watcher's few looks can tip repeated work into slower work."""

    def write(times):
        job = Job(len(times))
        job.compute("dynamics", 800 * MILLISECOND // len(times))
        for rank, time in enumerate(times):
            job.compute("radiation", time * MILLISECOND, [rank])
        job.allreduce()
        return job.write(Path(f"run{len(times)}"), build(ROOT / "tests/mpi/programs/model.c"))

    result = sonde_json("scale", write([alone]), write(shared))
    loss = (max(shared) - alone / 4) / 1000
    causes = result["runs"][-1]["loss_by_cause"]
    assert causes == pytest.approx({**dict.fromkeys(causes, 0), cause: loss}, abs=1e-5)
    functions = {row["function"]: row["loss"][-1] for row in result["rows"]}
    assert (functions["radiation"], functions["dynamics"]) == pytest.approx((loss, 0), abs=1e-5)


def test_work_that_queues_for_a_processor_is_not_serial(build):
    program = build("planted.c", "-DBUSY", "-Wno-unknown-pragmas", compiler="mpicc.openmpi")
    one_processor = ("taskset", "-c", min(os.sched_getaffinity(0)))
    stolen = sum(
        record_job(f"run{ranks}", "openmpi", ranks, *one_processor, program).stolen
        for ranks in (1, 2)
    )
    losses = sonde_json("scale", "run1", "run2", "--focus", "even")["runs"][-1]["loss_by_cause"]
    # A stray sample in a helper, such as clock_gettime, can look like one rank's own work.
    assert losses["serial"] == pytest.approx(0, abs=0.06 + stolen)


def test_weak_scaling_keeps_the_time(runs, slack):
    result = sonde_json("scale", "--weak", runs["weak1"], runs["weak4"])
    first, last = result["runs"]
    assert last["efficiency"] == pytest.approx(first["elapsed"] / last["elapsed"])
    assert last["speedup"] == pytest.approx(4 * last["efficiency"])
    for seconds in (last["loss"], *last["loss_by_cause"].values()):
        assert seconds == pytest.approx(0, abs=slack)


def test_a_focus_keeps_its_own_time(runs, slack):
    result = sonde_json("scale", runs["strong1"], runs["strong4"], "--focus", "skewed")
    first, last = result["runs"]
    assert (first["elapsed"], last["elapsed"]) == pytest.approx((0.6, 0.3), abs=slack)
    assert last["loss_by_cause"]["imbalance"] == pytest.approx(0.15, abs=slack)


def test_text_and_csv_say_the_same(runs):
    profiles = runs["strong1"], runs["strong4"]
    assert "The largest loss is to serial code." in " ".join(
        sonde("scale", *profiles).stdout.split()
    )
    worst = sonde_json("scale", *profiles)["rows"][0]
    rows = list(csv.DictReader(io.StringIO(sonde("scale", *profiles, "-f", "csv").stdout)))
    assert [(row["function"], row["threads"]) for row in rows[:2]] == [
        (worst["function"], "1"),
        (worst["function"], "4"),
    ]
    assert [float(row["elapsed"]) for row in rows[:2]] == pytest.approx(worst["elapsed"])


def test_unlike_runs_get_a_warning(build, runs):
    def warnings(*names):
        return " ".join(sonde_json("scale", *(runs.get(name, name) for name in names))["warnings"])

    assert "first run" not in warnings("strong1", "strong2", "strong4")
    settings = {"OMP_NUM_THREADS": 4, "OMP_WAIT_POLICY": "passive", "MORE_STEPS": 1}
    record("longer", build("planted.c", "-fopenmp"), "weak", env=settings)
    assert "5 times, and 1 in the first run" in warnings("weak1", "longer")
    assert "use --weak" in warnings("strong1", "weak4")
    assert "as many ranks and threads" in warnings("strong4", "strong4")
    record("other", "sleep", "0.01")
    assert "It ran planted, and the first run sleep" in warnings("other", "strong4")


def test_what_cannot_be_compared_is_refused(runs):
    record("counted", "--exact", "true")
    for words, status, reason in [
        ([runs["strong1"]], 2, "two profiles or more"),
        ([runs["strong1"], "counted"], 1, "no elapsed times"),
        ([runs["strong1"], runs["strong4"], "--rank", "0"], 2, "--rank"),
    ]:
        result = sonde("scale", *words, check=False)
        assert (result.returncode, reason in result.stderr) == (status, True)
