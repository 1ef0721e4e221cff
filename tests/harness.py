"""What the end-to-end tests share: building small programs, running sonde, reading its JSON."""

import contextlib
import json
import math
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SONDE_BUILD", ROOT / "build"))
SONDE = BUILD / "bin" / "sonde"
SAMPLES = ROOT.parent / "shared" / "samples"
COMPILERS = {
    ".c": "gcc",
    ".cpp": "g++",
    ".f90": "gfortran",
    ".F90": "gfortran",
    ".f": "gfortran",
    ".S": "gcc",
}


# Has a library loaded at one address each time, whatever else has been mapped meanwhile.
FIXED_ADDRESS = "-Wl,-Ttext-segment=0x200000000000"


class Output(str):
    """A command's text, in which `in` and `count` also find a phrase that was wrapped. Where a line
    breaks depends on the paths and the figures before it."""

    def __contains__(self, phrase):
        return self.count(phrase) > 0

    def count(self, phrase):
        return max(str.count(self, phrase), re.sub("\n *", " ", self).count(phrase))


def stolen_so_far():
    """The seconds for which the host of a virtual machine has kept its processors waiting."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def run(*command, check=True, env=None, timeout=180, input=None, **options):
    """Runs a command in its own process group, with `env` added. Output comes back as text.
    The result's `stolen` is the time that the host took meanwhile, from sonde's watcher too."""
    command = [str(word) for word in command]
    stolen_before = stolen_so_far()
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL if input is None else subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        start_new_session=True,
        **options,
    ) as process:
        try:
            output, errors = process.communicate(input, timeout)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    if check:
        assert process.returncode == 0, f"{command} exited {process.returncode}:\n{errors}"
    texts = Output(output), Output(errors)
    result = subprocess.CompletedProcess(command, process.returncode, *texts)
    result.stolen = stolen_so_far() - stolen_before
    return result


def sonde(*arguments, **options):
    return run(SONDE, *arguments, **options)


def sonde_json(*arguments, **options):
    return json.loads(sonde(*arguments, "--format", "json", **options).stdout)


def command_names():
    return re.findall(r"^  (\w+)  ", sonde("--help").stdout, re.M)


def record(profile, *arguments, **options):
    """Runs `sonde record -q -o profile arguments...` and returns the profile's path."""
    sonde("record", "-q", "-o", profile, *arguments, **options)
    return Path(profile)


def functions(profile, *arguments):
    """The rows of `sonde report` by function name; of namesakes, the costliest."""
    rows = sonde_json("report", profile, *arguments)["rows"]
    return {row["function"]: row for row in reversed(rows)}


def need(program):
    """The path of a program, or a skipped test."""
    path = shutil.which(program, path=f"{os.environ['PATH']}:{ROOT / '.tools' / 'bin'}")
    return path or pytest.skip(f"{program} is not installed; scripts/setup test installs it")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited a minute in vain"
        time.sleep(0.02)


def share_tolerance(share, samples):
    """Five standard errors of a sampled share."""
    return 5 * math.sqrt(share * (1 - share) / samples)


def wall_samples(profile, *filters):
    """In a sleep, each is one look of the watcher. Only a report's text has their number."""
    text = sonde("report", profile, "--metric", "wall", *filters).stdout
    return int(re.search(r"(\d+) sample", text)[1])


def seconds_beside_work(profile):
    """The CPU time outside the loop of work.h. A busy host adds up to a tenth as kernel time,
    which may have no place, or all go to the one tick that met the kernel."""
    total = sonde_json("report", profile)["total"]
    beside = total - functions(profile)["multiply"]["self"]
    assert beside < total / 2
    return beside


def line_of(source, mark):
    """The number of the only line of `source` that contains `mark`."""
    lines = Path(source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if mark in line]
    return number
