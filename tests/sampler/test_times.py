"""Times against what the programs measured themselves."""

import math
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from harness import (
    ROOT,
    SONDE,
    functions,
    record,
    run,
    seconds_beside_work,
    share_tolerance,
    sonde,
    sonde_json,
    wait_until,
)

DENY = ROOT / "tests" / "transparency" / "programs" / "deny.c"


def measured(output):
    """The lines "NAME NUMBER" that a program printed."""
    return {name: float(value) for name, value in map(str.split, output.splitlines())}


def record_run(build, *command, denied=None):
    prefix = [build(DENY), denied] if denied else []
    return run(*prefix, SONDE, "record", "-q", "-o", "p", *command)


def record_measuring(build, *command, denied=None):
    return measured(record_run(build, *command, denied=denied).stdout)


def assert_shares(expected, *arguments):
    """Each function's inclusive cost is its own measurement, to within the sampling error."""
    rows = functions("p", *arguments)
    total = sum(expected.values())
    samples = sonde_json("info", "p")["samples"]
    for name, seconds in expected.items():
        tolerance = total * (share_tolerance(seconds / total, samples) + 0.01)
        assert rows[name]["inclusive"] == pytest.approx(seconds, abs=tolerance), name


@pytest.mark.parametrize(
    "denied", [None, "perf_event_open", "timer_create", "kill,perf_event_open,process_vm_readv"]
)
def test_shares_and_total_with_each_clock(build, denied):
    expected = record_measuring(build, build("shares.c", "-pthread"), denied=denied)
    total = expected.pop("process")
    assert sonde_json("report", "p")["total"] == pytest.approx(total, rel=0.02)
    assert_shares(expected)
    info = sonde_json("info", "p")
    assert (info["threads"], info["lost_samples"], info["finished"]) == (3, 0, True)
    if denied and "perf" in denied:
        assert "timers" in sonde("info", "p").stdout


def test_kernel_time_goes_to_the_code_that_caused_it(build):
    if tuple(map(int, Path("/proc/sys/kernel/osrelease").read_text().split(".")[:2])) < (5, 10):
        pytest.skip("before Linux 5.10 the sampler has no timer that sees the kernel")
    expected = record_measuring(build, build("kernel_time.c"))
    assert_shares(expected)


@pytest.mark.parametrize("rate", [20, 500, 2000])
def test_rate(build, rate):
    record_measuring(build, "--rate", rate, build("shares.c", "-pthread"))
    info = sonde_json("info", "p")
    achieved = info["samples"] / sonde_json("report", "p")["total"]
    # The timers that stand in for a denied perf clock fire at least 100 times a second.
    lowest = min(rate, 100) if "timers" in sonde("info", "p").stdout else rate
    assert 0.7 * lowest < achieved < 1.5 * rate


def test_the_default_rate_falls_and_early_code_keeps_its_share(build):
    result = record_run(build, build("early_and_late.c"))
    if "timers" in sonde("info", "p").stdout:
        pytest.skip("the perf clock is denied on this machine")
    # 250 in the first half second. Then a period is a 250th of the time so far, and holds for 32
    # samples. Each is drawn within 12.5%, which scatters the count by 12. Perf's clock also runs
    # in stolen time.
    samples = 250 + 32 * math.log(8) / math.log(1 + 32 / 250)
    surplus = sonde_json("info", "p")["samples"] - samples
    assert -60 < surplus < 60 + 500 * result.stolen
    rows = functions("p")
    # A sample at each end of a function, and two that fell into the kernel.
    slack = 4 * 0.016 + result.stolen + seconds_beside_work("p")
    for name, seconds in measured(result.stdout).items():
        assert rows[name]["inclusive"] == pytest.approx(seconds, abs=slack), name
    # The last second's samples weigh 13.2 ms, within 12.5%, which makes 303 for the run.
    (call,) = sonde_json("callers", "late", "p")["rows"]
    error = 4 * 1.96 * math.sqrt(3 / 16 / 303)
    assert call["inclusive_error"] == pytest.approx(error, rel=0.1 + result.stolen / 4)


def test_a_programs_own_filter_needs_only_the_calls_that_the_manual_lists(build):
    manual = (ROOT / "docs" / "reference" / "recording.md").read_text()
    table = manual[manual.index("| Sampling |") : manual.index("| A second filter |")]
    allowed = ",".join(f"ALLOW(SYS_{call})" for call in re.findall(r"`(\w+)`", table))
    program = build("late_filter.c", "-pthread", f"-DALLOWED={allowed}", name="late_filter")
    assert_shares(record_measuring(build, program))
    record("hooked", "--memory", "--io", "--locks", program)
    assert any(row["path"].endswith("/absent") for row in sonde_json("io", "hooked")["rows"])


def test_queueing_after_a_sleep_is_seen(build):
    one_processor = ["taskset", "-c", max(os.sched_getaffinity(0))]
    expected = record_measuring(build, *one_processor, build("passing_turns.c", "-pthread"))
    if math.isnan(expected["queued"]):
        pytest.skip("this kernel keeps no scheduler statistics")
    (share,) = re.findall(
        r"queued.* for ([\d.]+)%", " ".join(sonde_json("report", "p")["warnings"])
    )
    assert float(share) / 100 == pytest.approx(expected["queued"], abs=0.05)


def test_a_loop_in_step_with_the_tick_is_seen_whole(build):
    expected = record_measuring(build, build("clock_paced.c"))
    info = sonde("info", "p").stdout
    if "timers" in info:
        pytest.skip("the perf clock is denied on this machine")
    assert_shares(expected)


def test_short_threads_and_processes_add_up(build):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    expected = record_measuring(build, build("brief_lives.c", "-pthread"), 300)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    everything = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    assert 0.95 * expected["threads"] < sonde_json("report", "p")["total"] < everything
    assert sonde_json("info", "p")["threads"] == 1 + 300 + 300


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_wall_time_is_under_its_callers(build, level):
    result = record_run(build, build("thirds.c", level, "-fno-optimize-sibling-calls"))
    rows = functions("p", "--metric", "wall", "--thread", 0)
    # The watcher sees each end of a sleep up to 40 ms late.
    for name, seconds in measured(result.stdout).items():
        assert rows[name]["inclusive"] == pytest.approx(seconds, abs=0.08 + result.stolen), name
    callers = sonde_json("callers", "read", "p", "--metric", "wall")["rows"]
    assert callers[0]["function"] == "read_slow_pipe"
    assert functions("p").get("sleep_a_while", {"inclusive": 0})["inclusive"] < 0.1


def test_wall_time_without_the_right_to_look_has_the_right_total(build):
    expected = record_measuring(build, build("thirds.c", "-O2"), denied="process_vm_readv")
    blocked = expected["sleep_a_while"] + expected["read_slow_pipe"]
    assert functions("p", "--metric", "wall")["[blocked]"]["self"] >= 0.9 * blocked
    assert "ptrace" in sonde("info", "p").stdout


def test_blocked_time_survives_exec_and_kill():
    script = "sleep 0.3; exec sh -c 'sleep 0.3; kill -KILL $$'"
    stolen = sonde("record", "-q", "-o", "p", "sh", "-c", script, check=False).stolen
    rows = functions("p", "--metric", "wall")
    waiting = sum(row["self"] for name, row in rows.items() if "wait" in name)
    assert waiting > 0.5 - stolen
    assert rows["clock_nanosleep"]["self"] > 0.5 - stolen


@pytest.mark.parametrize("whole_job", [False, True])
def test_the_work_before_a_last_sleep_survives_a_kill(build, whole_job):
    def has_thirds():
        rows = functions("p")
        times = [rows.get(name, {}).get("inclusive", 0) for name in ("first", "in_thread", "last")]
        third = pytest.approx(sum(times) / 3, abs=sum(times) * share_tolerance(1 / 3, 240))
        return min(times) > 0 and times == [third] * 3

    command = [SONDE, "record", "-q", "--rate", "2000", "-o", "p", build("last_work.c")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as job:
        pid, used = job.stdout.readline().split()
        try:
            wait_until(has_thirds)
        finally:
            os.kill(-job.pid if whole_job else int(pid), signal.SIGKILL)
    rows = functions("p")
    assert rows["last"]["inclusive"] > 0
    assert sum(row["self"] for row in rows.values()) < 1.2 * float(used)


def test_time_with_the_signal_really_blocked_is_charged_to_no_code(build):
    """Beside a rival, the program's turns end between ticks, so it meets fewer than its share."""
    one_processor = ["taskset", "-c", max(os.sched_getaffinity(0))]
    rival = ["sh", "-c", 'while :; do :; done & "$@"; status=$?; kill $!; exit $status', "-"]
    run(*one_processor, *rival, SONDE, "record", "-q", "-o", "p", build("unseen.c"))
    rows = functions("p")
    assert rows["[not sampled]"]["self"] == pytest.approx(0.2, abs=0.04)
    assert rows["main"]["inclusive"] == pytest.approx(0.1, abs=0.04)
    assert sonde_json("info", "p")["lost_samples"] > 0
