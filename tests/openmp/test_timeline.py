"""The timeline, read back from `sonde export --to trace`."""

import json
from collections import defaultdict
from itertools import pairwise

import pytest

from harness import sonde, sonde_json
from mpi_harness import record_job


def read_tracks(profile):
    """(start, end, name) in seconds, by process name and track name."""
    events = json.loads(sonde("export", profile, "--to", "trace", "-o", "-").stdout)["traceEvents"]
    names = {(e["name"], e["pid"], e["tid"]): e["args"] for e in events if e["ph"] == "M"}
    tracks = defaultdict(list)
    for event in (event for event in events if event["ph"] == "X"):
        process = names["process_name", event["pid"], event["pid"]]["name"]
        track = names["thread_name", event["pid"], event["tid"]]["name"]
        start, end = event["ts"], event["ts"] + event["dur"]
        tracks[process, track].append((start / 1e6, end / 1e6, event["name"]))
    return tracks


def total(events, name):
    return sum(end - start for start, end, each in events if each == name)


def start_of(events, name):
    return min(start for start, _, each in events if each == name)


def assert_nested(events):
    """Perfetto drops an event that overlaps another without lying inside it."""
    ends = []
    for start, end, _ in sorted(events, key=lambda event: (event[0], -event[1])):
        while ends and ends[-1] <= start:
            ends.pop()
        assert not ends or end <= ends[-1]
        ends.append(end)


def blur(longest_stall):
    """How far an edge may lie from the truth. A sample stands for all the time since the last one,
    which is a tick at most, unless the thread lost its processor."""
    return 0.004 + longest_stall


def record_states(*command):
    """The four times that each run of states.c printed, and the error of a length between edges."""
    result = sonde("record", "-q", "-o", "p", *command)
    lines = [list(map(float, line.split())) for line in result.stdout.splitlines()]
    # There are two edges, and at each a sample may be missing that fell into the kernel.
    error = 4 * blur(max(line[4] for line in lines)) + result.stolen
    return [line[:4] for line in lines], error


def test_work_and_sleep_are_where_they_were(build):
    (times,), error = record_states(build("states.c"), 0.4)
    before, asleep, after = (end - start for start, end in pairwise(times))
    states, stacks = (events for _, events in sorted(read_tracks("p").items()))
    assert total(states, "blocked") == pytest.approx(asleep, abs=error)
    assert total(stacks, "before") == pytest.approx(before, abs=error)
    assert total(stacks, "after") == pytest.approx(after, abs=error)
    distance = start_of(stacks, "after") - start_of(stacks, "before")
    assert distance == pytest.approx(before + asleep, abs=error)
    assert_nested(stacks)


def test_work_after_the_last_sample_is_no_sleep(build):
    """At this rate, on average, a twelfth of a second of work follows the last sample."""
    for profile in "abc":
        sonde("record", "-q", "-o", profile, "--rate", 6, build("sleep_then_work.c"))
        states, _ = (events for _, events in sorted(read_tracks(profile).items()))
        assert max(states)[2] == "working"


def test_processes_share_one_clock(build):
    program = build("states.c")
    (first, second), error = record_states("sh", "-c", '"$0" 0.15; "$0" 0.15', program)
    starts = sorted(
        start_of(events, "before")
        for (process, track), events in read_tracks("p").items()
        if process.startswith("states") and track.endswith("stacks")
    )
    assert starts[1] - starts[0] == pytest.approx(second[0] - first[0], abs=error)


def test_many_samples_are_thinned_without_bias(build):
    (times,), error = record_states("--rate", 10000, build("states.c"), 0.7)
    _, stacks = (events for _, events in sorted(read_tracks("p").items()))
    assert total(stacks, "before") == pytest.approx(times[1] - times[0], abs=error)
    assert total(stacks, "after") == pytest.approx(times[3] - times[2], abs=error)
    assert len({start for start, _, _ in stacks}) <= 2048


@pytest.mark.parametrize("policy", ["active", "passive"])
def test_openmp_states(build, policy):
    program = build("phases.c", "-fopenmp", "-lm")
    run = sonde("record", "-q", "-o", "p", program, env={"OMP_WAIT_POLICY": policy})
    # The threads change state 50 times, and each edge is anywhere within the blur. Five standard
    # deviations of their sum are 5 * sqrt(50 / 12), or ten, blurs.
    error = 10 * blur(json.loads(run.stdout)["longest_stall"]) + run.stolen
    result = sonde_json("openmp", "p")
    tracks = {track: events for (_, track), events in read_tracks("p").items()}
    both = tracks["thread 0"] + tracks["thread 1"]
    lost = sum(region["potential_gain"] for region in result["rows"])
    waiting = total(both, "OpenMP wait") + total(both, "OpenMP idle")
    assert waiting == pytest.approx(2 * lost + result["serial"], abs=error)
    assert total(tracks["thread 0"], "OpenMP idle") == 0
    for region in result["rows"]:
        shown = total(tracks["thread 0"], region["region"])
        assert shown == pytest.approx(region["elapsed"], abs=error)
    for events in tracks.values():
        assert_nested(events)


def test_a_sleep_inside_an_mpi_call_is_in_mpi(build):
    program = build("sleeps_in_mpi.c", compiler="mpicc.openmpi")
    inside, outside = map(float, record_job("p", "openmpi", 1, "-q", program).stdout.split())
    (states,) = (events for (_, track), events in read_tracks("p").items() if track == "thread 0")
    assert max(end - start for start, end, name in states if name == "MPI") > inside / 2
    assert total(states, "blocked") > outside / 2


def test_a_profile_without_a_timeline(tmp_path):
    (tmp_path / "counts").write_text("# callgrind format\nevents: Ir\nfn=main\n1 5\n")
    for command in (("export", "--to", "trace", "-o", "trace.json"), ("openmp",)):
        result = sonde(*command, "counts", check=False)
        assert result.returncode == 1
        assert "sampled" in result.stderr
    assert not (tmp_path / "trace.json").exists()
