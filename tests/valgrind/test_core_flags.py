"""The flags of Valgrind's core that look at descriptors, symbols and debug files."""

import re
import signal
from pathlib import Path

import pytest

from harness import need, run, sonde
from valgrind.dumps import PLAIN, ours

CALLGRIND = "--tool=callgrind"


@pytest.mark.parametrize("which", ["yes", "all"])
def test_open_descriptors_are_those_that_valgrind_lists(which):
    def listed(log):
        entries = re.findall(r"descriptor (\d+):.*\n==\d+== +(<inherited)?", log)
        return re.search("FILE DESCRIPTORS.*", log)[0], sorted(entries)

    with open("given", "w") as given:
        words = [CALLGRIND, f"--track-fds={which}", "sh", "-c", "exec 8> leaked 9< /dev/null"]
        mine = sonde(*words, pass_fds=[given.fileno()]).stderr
        theirs = run(need("valgrind"), *words, pass_fds=[given.fileno()]).stderr
    assert listed(mine) == listed(theirs)
    assert f"Open file descriptor 8: {Path('leaked').resolve()}\n" in mine


def test_a_quiet_run_without_leaks_lists_nothing():
    assert sonde(CALLGRIND, "-q", "--track-fds=yes", "true").stderr == ""


@pytest.mark.parametrize(
    ("requirement", "is_met"),
    [
        (":libc.so*:mall?c", True),
        (",libc.so*,fork", True),
        (":libabsent*:anything", True),
        (":libc.so*:no_such_function", False),
        (":NONE:fork", False),
    ],
)
def test_required_symbols_as_in_valgrind(build, requirement, is_met):
    words = [CALLGRIND, f"--require-text-symbol={requirement}", build("phases.c", *PLAIN)]
    assert (run(need("valgrind"), *words, check=False).returncode == 0) == is_met
    mine = sonde(*words, check=False)
    assert mine.returncode == (0 if is_met else -signal.SIGKILL)
    assert ("has no function that matches" in mine.stderr) != is_met


@pytest.mark.parametrize("allowed", ["yes", "no"])
def test_a_debug_file_of_another_build(build, allowed):
    Path("debug").mkdir()
    this, other = (
        build("phases.c", *PLAIN, f"-Wl,--build-id=0x{id}") for id in ("01" * 20, "02" * 20)
    )
    run("objcopy", "--only-keep-debug", other, "debug/phases.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=debug/phases.debug", this, "stripped")
    mine = ours(
        f"--extra-debuginfo-path={Path('debug').resolve()}",
        f"--allow-mismatched-debuginfo={allowed}",
        Path("stripped").resolve(),
    )
    assert (mine.part().cost("leaf") > 0) == (allowed == "yes")


@pytest.mark.parametrize("flag", ["--xml=yes", "--require-text-symbol=x"])
def test_what_valgrind_refuses_too(flag):
    assert "Bad option" in run(need("valgrind"), CALLGRIND, flag, "true", check=False).stderr
    result = sonde(CALLGRIND, flag, "true", check=False)
    assert result.returncode == 125 and flag in result.stderr
