"""`sonde record` as a command: streams, signals, statuses, names and refusals."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, SONDE, functions, record, run, sonde, sonde_json

PROGRAMS = ROOT / "tests" / "transparency" / "programs"


def test_streams_and_status_are_the_programs():
    result = sonde("record", "sh", "-c", "cat; echo own >&2; exit 42", input="é\n", check=False)
    assert (result.returncode, result.stdout) == (42, "é\n")
    assert result.stderr.startswith("own\n") and "sh.1.sonde" in result.stderr


def test_closed_streams_stay_closed():
    script = "for n in 0 1 3; do test ! -e /proc/$$/fd/$n || exit 1; done"
    run("sh", "-c", 'exec "$@" <&- >&-', "-", SONDE, "record", "-q", "sh", "-c", script)


def test_ignored_and_blocked_signals_are_inherited():
    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    command = ["grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"]
    recorded = sonde("record", "-q", *command, preexec_fn=prepare)
    assert recorded.stdout == run(*command, preexec_fn=prepare).stdout


def test_no_profile_is_overwritten():
    record("p", "true")
    result = sonde("record", "-o", "p", "echo", "started", check=False)
    assert (result.returncode, result.stdout) == (125, "")
    sonde("record", "-q", "true")
    sonde("record", "-q", "true")
    assert len(list(Path().glob("true*.sonde"))) == 2


def test_one_file_per_process_through_exec():
    profile = record("a profile é", "sh", "-c", "/bin/true; exec env sleep 0.1")
    assert len(list(profile.glob("*.process"))) == 2
    assert "Warning: The run" not in sonde("info", profile).stdout


def test_a_thousand_short_processes():
    profile = record("p", "sh", "-c", "for n in $(seq 998); do /bin/true; done")
    rows = sonde_json("info", profile)["rows"]
    assert len(rows) == 1000 and all(row["finished"] for row in rows)
    assert sum(file.stat().st_size for file in profile.glob("*.process")) < 2e6


@pytest.mark.parametrize("target", ["command", "group"])
def test_a_signal_arrives_once(build, target):
    command = [SONDE, "record", "-q", build("count_signals.c")]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as job:
        send = os.kill if target == "command" else os.killpg
        try:
            assert job.stdout.readline() == "ready\n"
            send(job.pid, signal.SIGRTMIN)
            assert job.stdout.readline() == "got one\n"
        finally:
            # Real-time signals arrive in order, so a duplicate would come before this.
            os.kill(job.pid, signal.SIGRTMIN + 1)
        assert job.stdout.read() == ""
    assert job.returncode == -(signal.SIGRTMIN + 1)


def test_killing_the_command_kills_the_program(build):
    command = [SONDE, "record", "-q", build("count_signals.c")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as job:
        assert job.stdout.readline() == "ready\n"
        job.kill()
        assert job.communicate(timeout=60)[0] == ""


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 125, "needs a program"),
        (["--rate", "0", "true"], 125, "--rate takes"),
        (["--exact", "--rate", "9", "true"], 125, "for sampling"),
        (["--event", "page-fault", "true"], 125, "Did you mean page-faults?"),
        (["-o", "missing/folder/p", "true"], 125, "missing"),
        (["no-such-program"], 127, "No such file"),
        (["dos-script"], 127, "./dos-script"),
        (["./dos-script"], 127, "DOS line ending"),
        (["./data"], 126, "chmod +x ./data"),
        (["/"], 126, "directory"),
    ],
)
def test_refusals_leave_nothing_behind(arguments, status, message):
    Path("data").write_text("")
    Path("dos-script").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    Path("dos-script").chmod(0o755)
    result = sonde("record", *arguments, check=False)
    assert result.returncode == status and message in result.stderr
    assert sorted(os.listdir()) == ["data", "dos-script"]


@pytest.mark.parametrize(
    ("search", "status"),
    [("folder:data:bin", 0), ("missing::data", 3), ("folder:data", 126), ("missing", 127)],
)
def test_the_program_is_searched_for_as_env_does(search, status):
    Path("folder/tool").mkdir(parents=True)
    for folder, mode, code in (("data", 0o644, 9), ("bin", 0o755, 0), (".", 0o755, 3)):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "tool").write_text(f"#!/bin/sh\nexit {code}\n")
        Path(folder, "tool").chmod(mode)
    for command in (["/usr/bin/env"], [SONDE, "record", "-q"]):
        assert run(*command, "tool", env={"PATH": search}, check=False).returncode == status


def test_missing_or_denied_event_is_refused(build):
    command = [SONDE, "record", "-q", "--event", "cycles", "true"]
    result = run(build(PROGRAMS / "deny.c"), "perf_event_open", *command, check=False)
    assert result.returncode == 125 and "perf_event_paranoid" in result.stderr
    # A hardware event either works or is refused with what the machine has instead.
    result = run(*command, check=False)
    assert result.returncode == 0 or "It has:" in result.stderr or "denied" in result.stderr


def test_users_own_preload_stays(build):
    library = build("constructor.c", "-shared", "-fPIC", name="libconstructor.so")
    # The checkout's path may have a space, at which LD_PRELOAD is split.
    record("p", "env", f"LD_LIBRARY_PATH={library.parent}", f"LD_PRELOAD={library.name}", "true")
    assert "prepare_tables" in functions("p")


def test_address_sanitizer_build_runs(build):
    program = build(PROGRAMS / "ending.c", "-fsanitize=address")
    assert "long_work" in functions(record("p", program, "return", 0.1))


def test_threads_keep_their_names(build):
    record("p", build("shares.c", "-pthread"))
    assert "helper" in sonde("report", "p", "--by", "thread").stdout
    assert len(sonde_json("report", "p", "--by", "thread")["rows"]) == 3
