"""Static programs are sampled from outside, alone and among dynamic ones."""

from pathlib import Path

import pytest

from harness import ROOT, SONDE, functions, record, run, share_tolerance, sonde, sonde_json

DENY = ROOT / "tests" / "transparency" / "programs" / "deny.c"
TICK = 0.01  # The scheduler's statistics may be so old.


@pytest.fixture
def static(build):
    return build("stages.c", "-static", "-DSTATIC", name="static")


@pytest.mark.parametrize("linking", ["-static", "-static-pie"])
def test_a_static_program_with_a_thread_and_a_child(build, linking):
    program = build("stages.c", linking, "-DSTATIC", name="static")
    result = sonde("record", "-o", "p", program, "work", "thread", "child")
    assert "multiply" in result.stderr and "sampled but not counted" in result.stderr
    info, rows = sonde_json("info", "p"), functions("p")
    assert info["total"] == pytest.approx(float(result.stdout) + 0.1, abs=3 * TICK + result.stolen)
    assert info["complete_stacks"] >= 0.99 * info["samples"] and info["finished"]
    lost = info["lost_samples"] / info["samples"]
    for name, share in {
        "longer": 0.4,
        "shorter": 0.2,
        "run_thread": 0.2,
        "fork_child": 0.2,
    }.items():
        allowed = share_tolerance(share, info["samples"]) + lost
        assert rows[name]["inclusive"] / info["total"] == pytest.approx(share, abs=allowed)


def test_its_status_is_kept(static):
    assert sonde("record", "-o", "p", static, "fail", check=False).returncode == 3
    assert "exited 3" in sonde("info", "p").stdout


def test_time_is_counted_once_through_execs_between_the_two_kinds(static, build):
    dynamic = build("stages.c")
    chain = [static, "deep", "exec", dynamic, "deep", "exec", static, "deep", "exec", dynamic]
    result = sonde("record", "-q", "-o", "p", *chain)
    info = sonde_json("info", "p")
    assert info["total"] == pytest.approx(float(result.stdout), abs=4 * TICK + result.stolen)
    text = sonde("info", "p").stdout
    assert "by exec" not in text and "not sampled:" not in text


def test_a_static_child_of_a_script_is_known_to_lack_the_options(static):
    record("p", "--memory", "sh", "-c", f"'{static}' thread; true")
    assert functions("p", "--metric", "cpu")["in_thread"]["module"] == "static"
    assert "--memory has seen nothing of it" in sonde("info", "p").stdout


def test_duration(static):
    result = sonde("record", "-q", "-o", "p", "--duration", "0.5", static, "doze", "thread")
    assert float(result.stdout) >= 0.1 and "in_thread" not in functions("p")


@pytest.mark.parametrize("option", ["--memory", "--phase-at=main", "--event=page-faults"])
def test_options_that_need_a_library_are_refused(static, option):
    result = sonde("record", "-o", "p", option, static, check=False)
    assert result.returncode == 125 and not Path("p").exists()
    assert "statically linked" in result.stderr and option.split("=")[0] in result.stderr


def test_without_perf_events(static, build):
    denied = [build(DENY), "perf_event_open", SONDE, "record"]
    result = run(*denied, static, check=False)
    assert result.returncode == 125 and f"sonde record --exact {static}" in result.stderr
    result = run(*denied, "sh", "-c", f"exec '{static}'")
    assert "static was started but not sampled" in result.stderr
