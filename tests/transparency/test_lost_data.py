"""Runs that end badly, and sites that allow little."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import BUILD, SONDE, run, sonde, sonde_json
from transparency.engines import (
    ENGINES,
    PROFILE,
    each_engine,
    inclusive_costs,
    recorder,
    same_as_native,
    under_limits,
)

NO_CORE = under_limits("-c 0")


def count_warnings(result):
    return sum(line.startswith("sonde:") for line in result.stderr.splitlines())


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "how, status",
    [("term", -signal.SIGTERM), ("kill", -signal.SIGKILL), ("segv", -signal.SIGSEGV), ("_exit", 7)],
)
def test_sudden_end_keeps_the_profile_and_says_so(engine, build, how, status):
    # SIGKILL leaves only what the exact engine's first checkpoint has saved.
    seconds = 2.5 if (engine, how) == ("exact", "kill") else 0.4
    result = run(*NO_CORE, *recorder(engine), build("ending.c"), how, seconds, check=False)
    assert result.returncode == status
    assert inclusive_costs()["long_work"] > 0
    assert sonde_json("info", PROFILE)["finished"] == (status > 0)
    assert "cut short" in sonde("info", PROFILE).stdout


@each_engine
def test_death_of_a_job_scripts_model_is_reported(engine, build):
    run(*NO_CORE, *recorder(engine), "sh", "-c", '"$0" segv 0.2; echo next step', build("ending.c"))
    (warning,) = [text for text in sonde_json("report", PROFILE)["warnings"] if "cut short" in text]
    assert "ending" in warning


@each_engine
def test_error_stop(engine, build):
    same_as_native(engine, build("error_stop.f90", "-fno-backtrace"), status=3)
    assert any("diverge" in name for name in inclusive_costs())
    assert "cut short" in sonde("info", PROFILE).stdout


@each_engine
def test_readable_while_running_and_after_the_whole_job_is_killed(engine, build):
    command = [str(word) for word in (*recorder(engine), build("ending.c"), "return", 150)]
    with subprocess.Popen(command, start_new_session=True) as job:
        try:
            deadline = time.monotonic() + 120
            while "long_work" not in sonde("report", PROFILE, "--format=csv", check=False).stdout:
                assert time.monotonic() < deadline
                time.sleep(0.2)
            seen = inclusive_costs()["long_work"]
        finally:
            os.killpg(job.pid, signal.SIGKILL)
    assert inclusive_costs()["long_work"] >= seen
    assert not sonde_json("info", PROFILE)["finished"]


@each_engine
def test_file_system_without_locks_renames_or_mappings_and_with_short_writes(engine, build):
    denials = [build("deny.c"), "flock,fallocate,rename"]
    prefix = [build("short_writes.c"), *denials]
    result = run(*prefix, SONDE, "record", "-q", "-o", PROFILE, *quiet_rate(engine), "--",
                 build("ending.c"), "return", 0.2)  # fmt: skip
    assert result.stdout == "done\n"
    assert "long_work" in inclusive_costs()
    assert sonde_json("info", PROFILE)["finished"]


def quiet_rate(engine):
    """The engine's options without the top rate, which a tracer would make very slow."""
    return ["--rate", 500] if engine == "sampled" else ENGINES[engine]


@each_engine
def test_file_size_limit_gives_one_warning(engine, build):
    result = run(*under_limits("-f 1"), *recorder(engine), build("ending.c"), "return", 0.5)
    assert result.stdout == "done\n"
    assert count_warnings(result) == 1 and "cannot write" in result.stderr


@each_engine
@pytest.mark.parametrize("blocks", [0, 1, 4, 16])
def test_file_size_limit_raises_no_signal(engine, blocks):
    """The log is past the limit from the start, and the shell is still there for the watcher."""
    Path("log").write_bytes(bytes(20000))
    program = ["sh", "-c", "sleep 0.7; echo done"]
    limit = ["sh", "-c", f'ulimit -f {blocks}; exec "$@" 2>>log', "-"]
    result = run(
        *limit, SONDE, "record", "--html", "page.html", *recorder(engine)[2:], *program, check=False
    )
    assert (result.returncode, result.stdout) == ((0, "done\n") if blocks else (125, ""))


@each_engine
def test_the_programs_own_write_past_the_limit_still_kills_it(engine):
    command = [*recorder(engine), "dd", "if=/dev/zero", "of=large", "bs=1M", "count=2"]
    assert run(*under_limits("-f 1000"), *command, check=False).returncode == -signal.SIGXFSZ


@pytest.mark.parametrize("command", ["html", "merge", "export --to callgrind"])
def test_file_size_limit_is_an_error_of_a_reading_command(command):
    run(*recorder("exact"), "true")
    result = run(*under_limits("-f 1"), SONDE, *command.split(), PROFILE, "-o", "out", check=False)
    assert result.returncode == 1 and "File too large" in result.stderr
    assert not list(Path().glob("out*"))


@each_engine
def test_containers_with_equal_host_and_pid(engine):
    container = "unshare --map-root-user --pid --fork --mount-proc true"
    if run(*container.split(), check=False).returncode != 0:
        pytest.skip("this machine lets no user make a namespace of their own")
    run(*recorder(engine), "sh", "-c", f"for n in $(seq 12); do {container} & done; wait")
    info = sonde_json("info", PROFILE)
    assert sum(row["pid"] == 1 and row["command"] == "true" for row in info["rows"]) == 12
    first_processes = [
        file for file in Path(PROFILE).glob("*.process") if f"{os.uname().nodename}-1-" in file.name
    ]
    assert len(first_processes) == 12


def test_the_watcher_writes_to_no_file_of_a_process(build):
    """Where renames fail too, and after its first write."""
    command = [SONDE, "record", "-q", "-o", PROFILE, "sleep", 1.2]
    run(build("short_writes.c"), build("deny.c"), "rename", *command)

    def blocked_in_sleep():
        rows = sonde_json("report", PROFILE, "--metric", "wall")["rows"]
        return max((row["inclusive"] for row in rows if "nanosleep" in row["function"]), default=0)

    assert blocked_in_sleep() > 1
    (watched,) = Path(PROFILE).glob("*.watched")
    watched.unlink()
    assert blocked_in_sleep() < 0.1


def in_own_mounts(script, *arguments, **options):
    command = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if run(*command, "mkdir disk; mount -t tmpfs none disk", check=False).returncode != 0:
        pytest.skip("this machine lets no user mount a file system of their own")
    return run(*command, script, "-", *arguments, **options)


@each_engine
def test_full_disk_gives_one_warning(engine, build):
    fill = 'head -c 1000000 /dev/zero >disk/filler 2>&-; exec "$0" return 0.3'
    command = [*recorder(engine, "disk/p"), "sh", "-c", fill, build("ending.c")]
    result = in_own_mounts('mount -t tmpfs -o size=64k none disk; exec "$@"', *command)
    assert result.stdout == "done\n"
    assert count_warnings(result) == 1 and "cannot write" in result.stderr


@each_engine
def test_read_only_folder_is_refused_before_the_start(engine):
    command = [*recorder(engine, "disk/p"), "echo", "started"]
    result = in_own_mounts('mount -t tmpfs -o ro none disk; exec "$@"', *command, check=False)
    assert (result.returncode, result.stdout) == (125, "")
    assert "Read-only" in result.stderr


@each_engine
def test_ordinary_user_on_a_locked_down_site(engine, build):
    # The test's own folder is closed to other users, and the name has what LD_PRELOAD cannot take.
    with tempfile.TemporaryDirectory(prefix="sonde é ") as name:
        home = Path(name)
        home.chmod(0o777)
        shutil.copytree(BUILD / "bin", home / "bin")
        shutil.copytree(BUILD / "lib" / "sonde", home / "lib" / "sonde")
        deny = shutil.copy(build("deny.c"), home)
        program = shutil.copy(build("exec.c"), home)
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        prefix = [*under_limits("-l 0", "-n 64"), deny, "perf_event_open,ptrace,process_vm_readv"]
        command = [home / "bin" / "sonde", *recorder(engine)[1:], program, "empty"]
        result = run(*prefix, *command, cwd=home, **user)
        assert "0 variables" in result.stdout and result.stderr == ""
        assert {"main", "before_exec", "after_exec"} <= set(inclusive_costs(home / PROFILE))
        if engine == "sampled":
            assert "timers" in sonde("info", home / PROFILE).stdout
