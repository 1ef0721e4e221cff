"""A child is sampled, or else never missing in silence, however it was started."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import ROOT, SONDE, run, sonde, sonde_json

DENY = ROOT / "tests" / "transparency" / "programs" / "deny.c"

WAYS = {
    "execv": "bin/model",
    "execvp": "model",
    "fexecve": "bin/model",
    "posix_spawn": "bin/model",
    "posix_spawnp": "model",
    "posix_spawn+chdir": "./model",
}


@pytest.fixture
def start(build):
    def record_child(way, linking, name=None, afterwards="exit", denied="perf_event_open"):
        """What the child printed, and the profile's warnings of programs that were not sampled."""
        Path("bin").mkdir(exist_ok=True)
        shutil.copy(build("await_input.c", linking), "bin/model")
        command = [build("start_child.c"), way, name or WAYS[way], afterwards]
        search = {"PATH": f"/missing::{Path('bin').absolute()}:{os.environ['PATH']}"}
        recorder = [build(DENY), denied, SONDE, "record", "-q", "-o", "p"]
        result = run(*recorder, *command, env=search, check=False)
        return result.stdout, sonde("info", "p").stdout.count("was started but not sampled")

    return record_child


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("linking, warnings", [("-static", 1), ("-static-pie", 1), ("-pie", 0)])
def test_every_way_to_start_one_without_perf_events(start, way, linking, warnings):
    assert start(way, linking) == ("ran\n", warnings)


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_start_one(start, way):
    assert start(way, "-static", denied="nothing") == ("ran\n", 0)
    assert len({row["pid"] for row in sonde_json("info", "p")["rows"]}) == 2


@pytest.mark.parametrize("way", ["execv", "posix_spawn"])
@pytest.mark.parametrize("afterwards", ["exec", "kill"])
def test_the_warning_outlasts_the_parent(start, way, afterwards):
    assert start(way, "-static", afterwards=afterwards) == ("ran\n", 1)


def test_a_script_with_a_static_interpreter(start):
    Path("script").write_text("#! bin/model -x\n")
    Path("script").chmod(0o755)
    assert start("posix_spawn", "-static", "./script") == ("ran\n", 1)
    assert "script was started" in sonde("info", "p").stdout


@pytest.mark.parametrize("way", ["execv", "posix_spawn"])
def test_a_program_that_cannot_run_is_not_warned_of(start, build, way):
    shutil.copyfile(build("await_input.c", "-static"), "data")
    assert start(way, "-static", "./data") == ("", 0)


def test_the_time_of_a_child_that_bypasses_fork_is_told(build):
    def missing_times(profile, *command):
        sonde("record", "-q", "-o", profile, "sh", "-c", '"$@"; true', "sh", *command)
        warnings = " ".join(sonde_json("report", profile)["warnings"])
        return re.findall(r"could not be sampled.* took ([\d.]+) ms", warnings)

    assert missing_times("forked", build("raw_child.c")) == []
    (milliseconds,) = missing_times("cloned", build("raw_child.c"), "raw")
    assert float(milliseconds) >= 300
