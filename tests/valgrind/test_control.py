"""sonde control. Every call names its process, to leave other runs on this machine alone."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import SONDE, line_of, sonde
from valgrind.dumps import PLAIN, read_parts


@pytest.fixture
def start(build):
    processes = []

    def start_program(*flags, copied_to=None):
        program = build("obedient.c", *PLAIN, name=f"obedient{os.getpid()}")
        if copied_to:
            program = Path(shutil.copy(program, copied_to)).resolve()
        command = [SONDE, "--tool=callgrind", "--callgrind-out-file=out", *flags, program]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes.append(subprocess.Popen(command, text=True, **pipes))
        assert processes[-1].stdout.readline() == "ready\n"
        return processes[-1]

    yield start_program
    for process in processes:
        with process:
            process.kill()


def take_steps(process, count):
    for _ in range(count):
        print(file=process.stdin, flush=True)
        assert process.stdout.readline() == "ready\n"


def steps_in(name):
    return read_parts(name)[0].calls["main", "step", "calls"]


def test_dump_and_zero(start):
    process = start()
    take_steps(process, 2)
    assert "OK." in sonde("control", "--dump=two steps", process.pid).stdout
    assert steps_in("out.1") == 2
    assert read_parts("out.1")[0].header["Trigger"] == "dump two steps"
    take_steps(process, 3)
    sonde("control", "-z", process.args[-1].name)
    take_steps(process, 4)
    sonde("control", "-d", "hint", process.pid)
    assert steps_in("out.2") == 4
    process.communicate()
    assert steps_in("out") == 0


@pytest.mark.parametrize("order", ["--stat", "--dump"])
def test_a_rebuild_during_the_run_changes_no_name_or_line(start, build, order):
    process = start(copied_to="model")
    sonde("control", order, process.pid)
    Path("model").unlink()
    shutil.copy(build("phases.c", *PLAIN), "model")
    take_steps(process, 3)
    assert "Warning" not in process.communicate()[1]
    assert steps_in("out") == 3
    lines = {position[0] for name, position, _ in read_parts("out")[0].costs if name == "step"}
    first = line_of(Path(__file__).parent / "programs" / "obedient.c", "void step") + 1
    assert lines == set(range(first, first + 4))


def test_a_name_with_quotes_and_spaces(start):
    name = f"it's run {os.getpid()}"
    process = start(copied_to=name)
    listing = sonde("control", name).stdout
    assert shlex.split(listing) == ["PID", f"{process.pid}:", str(process.args[-1])]


def test_switching_instrumentation(start):
    process = start("--instr-atstart=no")
    for state, steps in (("off", 1), ("on", 2), ("off", 4), ("on", 8)):
        sonde("control", "-i", state, process.pid)
        assert f"Instrumentation: {state}" in sonde("control", "-s", process.pid).stdout
        take_steps(process, steps)
    process.communicate()
    assert steps_in("out") == 10


def test_status(start):
    process = start("--collect-bus=yes")
    take_steps(process, 1)
    listing = sonde("control", process.pid).stdout
    assert shlex.split(listing) == ["PID", f"{process.pid}:", str(process.args[-1])]
    text = sonde("control", "-b", "-e", "Ir", process.pid).stdout
    assert text.index("await_line") < text.index(" main\n")
    assert "Ge" not in text
    sonde("control", "-d", process.pid)
    assert f" {read_parts('out.1')[0].cost():,}\n" in text
    assert "does not count Dr" in sonde("control", "-e", "Dr", process.pid, check=False).stderr


def test_a_killed_run_says_so(start):
    process = start()
    sonde("control", "-k", process.pid)
    assert "lacks its end" in process.stderr.read()
    assert process.wait() == -signal.SIGKILL
    assert read_parts("out")[0].header["Trigger"] == "Counts cut short"


def test_a_run_can_forbid_it(start):
    result = sonde("control", "-z", start("--vgdb=no").pid, check=False)
    assert result.returncode == 1
    assert "no run of yours" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")
def test_another_user_cannot_reach_a_run(start):
    process = start()
    with SONDE.open("rb") as executable:
        path = Path("/proc/self/fd") / str(executable.fileno())
        result = subprocess.run(
            [path, "control", "-d", str(process.pid)],
            user=65534,
            pass_fds=[executable.fileno()],
            capture_output=True,
            text=True,
            check=False,
        )
    assert "no run of yours" in result.stderr
    assert not Path("out.1").exists()
