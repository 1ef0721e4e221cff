"""Many brief runs, each with options and moments drawn by chance. The evidence keeps the draws."""

import random
import shutil
import signal
import time

import pytest

from harness import SONDE, functions, sonde, sonde_json

RUNS = 8
THREADS, ROUNDS, PROCESSES = 3, 60, 2
OUTPUT = f"{THREADS * sum(range(ROUNDS))} {THREADS * ROUNDS}\n" * PROCESSES
STEPS = PROCESSES * THREADS * ROUNDS
ENGINES = {"sampled": [], "exact": ["--exact"]}


@pytest.fixture
def restless(build):
    return build("restless.c", "-pthread")


def some_hooks():
    return random.sample(["--memory", "--io", "--locks"], random.randint(1, 3))


def some_moment():
    """From before `main` until after the end, on an idle machine or a loaded one."""
    return round(10 ** random.uniform(-2.3, -0.5), 4)


def record_unchanged(*words):
    profile = f"p{time.monotonic_ns()}"
    result = sonde("record", "-q", "-o", profile, *words)
    assert result.stdout == OUTPUT
    if "--duration was over before the program had loaded" in result.stderr:
        shutil.rmtree(profile)
    return profile


def test_hooks_in_any_company(restless):
    for _ in range(RUNS):
        hooks = some_hooks()
        profile = record_unchanged(*hooks, restless)
    if "--io" in hooks:
        written = sonde_json("report", profile, "--metric", "bytes_written", "--focus", "step")
        assert written["total"] == STEPS * 4096


@pytest.mark.parametrize("engine", ENGINES)
def test_threads_race_to_begin_a_phase(restless, engine):
    for _ in range(RUNS):
        options = ENGINES[engine] or some_hooks()[1:]
        profile = record_unchanged(*options, "--phase-at", "step", restless)
    rows = sonde_json("report", profile, "--by", "phase")["rows"]
    assert {row["phase"] for row in rows} == {"start", "step"}


@pytest.mark.parametrize("engine", ENGINES)
def test_the_recording_ends_at_any_moment(restless, engine):
    for _ in range(RUNS):
        options = ENGINES[engine] or some_hooks()[1:]
        phases = random.choice([[], ["--phase-at", "step"]])
        record_unchanged(*options, *phases, "--duration", some_moment(), restless)


@pytest.mark.parametrize("option", ["--cache-sample", "--roofline"])
def test_simulations_change_no_count(restless, option):
    # Measuring the machine takes as long as all the other runs.
    for _ in range(1 if option == "--roofline" else RUNS):
        phases = random.choice([[], ["--phase-at", "step"]])
        profile = record_unchanged(option, *phases, restless)
    assert functions(profile)["step"]["calls"] == STEPS


def test_a_static_program_runs_on(build):
    program = build("restless.c", "-pthread", "-static")
    for _ in range(RUNS):
        record_unchanged(*random.choice([[], ["--duration", some_moment()]]), program)


def test_attaching_and_leaving_at_any_moment(restless, spawn):
    for run in range(RUNS):
        program = spawn(restless, "wait")
        assert program.stdout.readline() == "ready\n"
        recorder = spawn(SONDE, "record", "-o", f"p{run}", "--pid", program.pid)
        assert "sampling until Ctrl-C" in recorder.stderr.readline()
        print(file=program.stdin, flush=True)
        if random.random() < 0.5:
            time.sleep(some_moment() / 10)
            recorder.send_signal(signal.SIGINT)
        recorder.communicate()
        assert (*program.communicate(timeout=120), program.returncode) == (OUTPUT, "", 0)
        assert recorder.returncode == 0
