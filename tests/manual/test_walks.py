"""Follows the manual as a reader would, in a copy of examples/.

Every command must succeed, and print the headings and names that the page shows. Figures differ
from run to run, and are not compared.
"""

import os
import re
import shutil

import pytest

from harness import ROOT, SONDE, need, sonde
from mpi_harness import run_job

PAGES = [page for page in sorted((ROOT / "docs").glob("*.md")) if "```console" in page.read_text()]
NAME = r"\w+::\w+|\w+%[a-z]+|\bMPI_\w+|\w[\w.]*\.(?:[fF]90:\d+|bin|sonde)"
# Columns that a busy machine can empty: a stall near the end of a run hides that memory grows,
# and a thread that is late for lack of a processor calls nothing.
DEPENDS_ON_TIMING = {"Growth", "Calling"}


def steps(page):
    """Each command with its shown output: those after a $, and those that a table suggests."""
    for block, row in re.findall(r"^```console\n((?s:.*?))^```|^(\|.*)", page.read_text(), re.M):
        yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
        yield from ((command, "") for command in re.findall(r"`(sonde [^`]*)`", row))


def landmarks(shown):
    """The names, the headings of columns and findings, and the labels that begin lines."""
    found = set(re.findall(NAME, shown))
    for line in shown.splitlines():
        cells = re.split(r" {2,}| (?=[\d.]+%)", line.strip())
        if len(cells) > 1 and re.match(r"[A-Z]|1\. ", cells[0]):
            is_heading = all(cell[0].isupper() for cell in cells)
            found.update(cells if is_heading else [cells[0].removeprefix("1. ").split(":")[0]])
    return found - DEPENDS_ON_TIMING


def test_landmarks_are_words_and_never_figures():
    shown = """\
Heap       122 MB at its peak
Time:  computing 97%
  Load balance 99.9%  mean over longest
   Peak  Called at  Function
80.0 MB  a.f90:21   sea::mix  history%saved
 1. Loops are nested     gains 20 to 67%
"""
    assert landmarks(shown) == {
        *("Heap", "Time", "Load balance", "Peak", "Called at", "Function", "Loops are nested"),
        *("a.f90:21", "sea::mix", "history%saved"),
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_print_what_the_page_shows(page):
    need("gfortran")
    if "mpif90" in page.read_text():
        need("mpif90")
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    # A wide terminal has every column, and cuts no name short.
    environment = {"PATH": f"{SONDE.parent}:{os.environ['PATH']}", "COLUMNS": 300}
    checked = set()
    for command, shown in steps(page):
        result = run_job("sh", "-c", command, env=environment)
        output = result.stdout + result.stderr
        if re.match("sonde (scale|openmp|mpi)", command):
            # On a busy machine others are late, so a name need only be in the profile.
            output += sonde("report", "--by", "line", "--top", 0, env=environment).stdout
            output += sonde("report", "--top", 0, env=environment).stdout
        expected = landmarks(shown)
        assert {text for text in expected if text not in output} == set(), f"{command}\n{output}"
        checked |= expected
    assert checked
