"""A Python that was running already."""

import subprocess
from pathlib import Path

import pytest

from harness import record, sonde_json
from python.pythons import PYTHONS

KERNEL = Path("/proc/sys/kernel")
YAMA = KERNEL / "yama" / "ptrace_scope"
pytestmark = pytest.mark.skipif(
    int((KERNEL / "perf_event_paranoid").read_text()) > 2
    or (YAMA.exists() and int(YAMA.read_text())),
    reason="this kernel's settings keep sonde from reading a running process",
)

WAITING = """import os
def wait():
    os.read(0, 1)
print(flush=True)
wait()
"""


@pytest.mark.parametrize("python", PYTHONS)
def test_a_blocked_thread_has_its_frames(python):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([python, "-c", WAITING], **pipes) as process:
        process.stdout.readline()
        record("profile", "--pid", process.pid, "--duration", 1)
    row = sonde_json("report", "profile", "--metric", "wall", "--mine", "--by", "line")["rows"][0]
    assert (row["function"], row["line"]) == ("wait", 3)
