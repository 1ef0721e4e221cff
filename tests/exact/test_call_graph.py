"""Inclusive costs where calls and returns do not pair up, and counts by thread and process."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from exact.counts import MODES, addresses, counted, counts_of
from harness import SONDE, functions, sonde, sonde_json


def burnt(calls, rounds):
    return calls * (2 * rounds + 1)


def burnt_under(profile):
    return {
        row["function"]: row["inclusive"] for row in sonde_json("callers", "burn", profile)["rows"]
    }


def cost_of_calls(profile, program, function):
    """What the engine measured on the edges into a function, and how many calls."""
    counts, start = counts_of(profile, program), addresses(program)[function]
    edges = [edge for edge in counts.calls if edge[1] == start]
    return sum(counts.calls[edge] for edge in edges), sum(counts.inclusive[edge] for edge in edges)


@pytest.mark.parametrize("mode", ["usual", "unlinked", "tiny cache", "early traces"])
@pytest.mark.parametrize(
    "scenario",
    ["exception", "longjmp", "handler", "alternate handler", "returning alternate handler"],
)
def test_calls_that_are_left_stop_costing(build, scenario, mode):
    program = build("unwinding.cpp", "-Wl,-z,now")
    profile = counted("p", program, scenario, mode=mode)
    calls, cost = cost_of_calls(profile, program, "between")
    assert calls == 10
    # Leaving costs thousands of instructions; one wrong frame would add 200,000 a call.
    assert burnt(10, 1000) < cost < burnt(10, 1000) + 400_000
    assert cost_of_calls(profile, program, "leaving")[1] == pytest.approx(
        cost + burnt(10, 100_000), abs=10_000
    )
    handler = burnt(10, 100_000) if "returning" in scenario else None
    assert burnt_under(profile).get("returning_handler") == handler


@pytest.mark.parametrize("mode", ["usual", "unlinked", "tiny cache", "early traces"])
def test_coroutines_cost_only_while_they_run(build, mode):
    program = build("unwinding.cpp", "-Wl,-z,now")
    profile = counted("p", program, "coroutines", mode=mode)
    yielding = burnt(10, 10_000) + burnt(10, 30_000)
    assert cost_of_calls(profile, program, "yielding") == (20, pytest.approx(yielding, abs=2000))
    scheduling = pytest.approx(burnt(20, 100_000), abs=3000)
    assert cost_of_calls(profile, program, "scheduling") == (1, scheduling)


def test_a_loop_of_tail_calls(build):
    profile = counted("p", build("shapes.c"), "tail calls")
    rows = functions(profile)
    assert (rows["ping"]["calls"], rows["pong"]["calls"]) == (1_500_001, 1_500_000)
    both = rows["ping"]["self"] + rows["pong"]["self"]
    assert both < rows["main"]["inclusive"] < both + 10_000
    assert max(row["inclusive"] for row in rows.values()) <= sonde_json("report", profile)["total"]


@pytest.mark.parametrize("mode", ["usual", "unlinked"])
def test_recursion_deeper_than_the_first_shadow_stack(build, mode):
    row = functions(counted("p", build("shapes.c"), "deep", mode=mode))["descend"]
    assert (row["calls"], row["inclusive"]) == (1_200_001, row["self"])


def burnt_by(profile, key):
    rows = sonde_json("report", profile, "--by", f"{key},function")["rows"]
    return sorted(row["self"] for row in rows if row["function"] == "burn")


@pytest.mark.parametrize("mode", ["usual", "tiny cache", "early traces, checkpoints"])
def test_each_thread_has_its_own_counts(build, mode):
    scale = [burnt(1000, 5000 * number) for number in (1, 2, 3, 4)]
    profile = counted("p", build("shapes.c"), "threads", mode=mode)
    assert burnt_by(profile, "thread") == scale
    assert burnt_under(profile) == {"work": sum(scale)}


@pytest.mark.parametrize("mode", ["usual", "tiny cache"])
def test_each_child_counts_only_its_own_work(build, mode):
    profile = counted("p", build("shapes.c"), "children", mode=mode)
    assert functions(profile)["burn"]["self"] == sum(burnt(1, 1000 * n) for n in (1, 2, 3, 4, 4))
    assert functions(profile)["burn"]["calls"] == 5
    assert len(list(profile.glob("*.process"))) == 4


def test_threads_that_still_run_at_exit_add_up(build):
    profile = counted("p", build("shapes.c"), "unjoined")
    assert sum(burnt_under(profile).values()) == functions(profile)["burn"]["self"]
    assert burnt_under(profile)["work"] == burnt(1000, 5000)


def test_sigkill_keeps_the_counts_and_the_file_levels_off(build):
    command = [SONDE, "record", "-q", "--exact", "-o", "p", build("shapes.c"), "killed"]
    environment = {**os.environ, "SONDE_EXACT_SETTINGS": MODES["checkpoints"]}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as recording:
        assert recording.stdout.readline() == b"ready\n"
        (file,) = Path("p").glob("*.process")
        sizes, deadline = [file.stat().st_size], time.monotonic() + 120
        while time.monotonic() < deadline and sizes[-1] >= max(sizes):
            time.sleep(0.05)
            sizes.append(file.stat().st_size)
        os.kill(int(file.name.split("-")[-2]), signal.SIGKILL)
    assert recording.returncode == -signal.SIGKILL
    assert sizes[-1] < max(sizes)
    assert not sonde_json("info", "p")["finished"]
    under = burnt_under("p")
    assert under["work"] == burnt(1000, 5000)
    assert sum(under.values()) == functions("p")["burn"]["self"]
    assert "main" in sonde("tree", "p", "--threshold", 0).stdout
