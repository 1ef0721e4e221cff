"""One script with every kind of call, against its own clock and Python's own profiler."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from harness import (
    SONDE,
    functions,
    line_of,
    record,
    run,
    share_tolerance,
    sonde,
    sonde_json,
    wait_until,
)
from python.pythons import DEBIAN, PROGRAMS, PYTHONS, listed_in, python_names, stacks

MODEL = PROGRAMS / "model.py"
SECONDS = 0.15


class Recording:
    def __init__(self, folder, *python):
        self.python = python
        self.script = folder / "modèle λ.py"
        self.script.write_bytes(b"\xef\xbb\xbf" + MODEL.read_bytes().replace(b"\n", b"\r\n"))
        self.profile = folder / "profile"
        command = ["record", "-q", "--rate", 1500, "-o", self.profile, *python]
        result = sonde(*command, self.script, SECONDS, cwd=folder)
        self.spent, self.stolen = json.loads(result.stdout), result.stolen
        # Samples of so deep a stack take much of its time, and sonde leaves its own out.
        del self.spent["recurse"]
        self.stacks = stacks(self.profile)
        self.rows = functions(self.profile)


@pytest.fixture(scope="module", params=PYTHONS)
def model(request, tmp_path_factory):
    return Recording(tmp_path_factory.mktemp("é"), request.param)


def test_shares_are_those_that_the_script_measured(model):
    total = sum(model.rows[name]["inclusive"] for name in model.spent)
    whole = sonde_json("report", model.profile)["total"]
    samples = sonde_json("info", model.profile)["samples"] * total / whole
    for name, seconds in model.spent.items():
        share = seconds / sum(model.spent.values())
        assert model.rows[name]["inclusive"] / total == pytest.approx(
            share, abs=share_tolerance(share, samples) + model.stolen / total
        ), name


def test_every_call_is_one_that_python_made(model):
    made = {tuple(call) for call in json.loads(run(*model.python, model.script, "calls").stdout)}
    seen = set()
    for stack in stacks(model.profile, "--mine-is", "[[]Python]"):
        names = [name.rpartition(".")[2] for name in python_names(stack)]
        if "repeat" in names[:-1]:
            seen.add((names[-2], stack[-1]["line"], names[-1]))
    assert seen - made == set()
    assert {caller for caller, _, _ in seen} >= {"squares", "serve", "sort", "descend"}


def test_a_frame_has_its_qualified_name_file_and_line(model):
    for name in ("Grid.relax.<locals>.sweep", "Grid.Cell.__init__", "größe_λ", "<module>"):
        assert model.rows[name]["module"] == "[Python]"
    hottest = sonde_json("report", model.profile, "--mine", "--by", "line")["rows"][0]
    assert (hottest["file"], hottest["line"]) == (str(model.script), line_of(MODEL, "the sum"))


def test_a_callback_is_below_the_native_code_that_called_it(model):
    stack = next(stack for stack in model.stacks if stack[-1]["function"] == "compare")
    modules = [row["module"] for row in stack]
    below_sort = modules[[row["function"] for row in stack].index("sort") + 1 : -1]
    assert "libc.so.6" in below_sort
    assert "[Python]" not in below_sort


def test_code_in_the_place_of_freed_code_has_its_own_name(model):
    ends = {tuple(python_names(stack)[-3:]) for stack in model.stacks}
    assert {end for end in ends if end and end[-1] in ("one", "two")} == {
        ("make_one", "make", "one"),
        ("make_two", "make", "two"),
    }


def test_a_thread_without_the_gil_has_its_own_frames(model):
    deflating = [stack for stack in model.stacks if stack[-1]["function"] == "deflate"]
    assert {tuple(python_names(stack)[-3:]) for stack in deflating} == {
        ("Thread.run", "repeat", "compress")
    }


def test_a_sleep_is_at_its_line(model):
    arguments = ["--metric", "wall", "--mine", "--by", "line", "--focus", "nap"]
    row = sonde_json("report", model.profile, *arguments)["rows"][0]
    assert row["line"] == line_of(MODEL, "asleep")


def test_a_forked_child_has_its_frames(model):
    stack = next(stack for stack in model.stacks if stack[-1]["function"] == "in_child")
    assert python_names(stack) == ["<module>", "main", "repeat", "in_child"]


def test_only_the_script_is_own(model):
    assert "contextmanager.<locals>.helper" in model.rows
    rows = sonde_json("report", model.profile, "--mine", "--by", "file")["rows"]
    assert {row["file"] for row in rows} - {None} == {str(model.script)}


def test_a_line_is_charged_for_what_it_called_and_not_for_the_interpreter(model):
    table = sonde(
        "report", model.profile, "--mine", "--by", "line", "--top", 0, env={"COLUMNS": 200}
    )
    (compressing,) = [
        row for row in table.stdout.splitlines() if f":{line_of(MODEL, 'GIL')} " in row
    ]
    assert re.search("in (deflate|zlib)", compressing)
    assert not re.search("in _?Py(Object|Eval|Number)_", table.stdout)


def test_the_source_is_saved_and_shown(model):
    shutil.move(model.script, "hidden")
    try:
        assert "# the sum" in sonde("annotate", "add_up", model.profile).stdout
        assert "größe_λ" in functions(model.profile)
        assert "Grid.relax.<locals>.sweep" in sonde("tree", "--mine", model.profile).stdout
    finally:
        shutil.move("hidden", model.script)


def test_merging_comparing_and_exporting_keep_the_frames(model):
    sonde("merge", model.profile, "-o", "merged")
    assert functions("merged") == model.rows
    rows = sonde_json("diff", model.profile, "merged")["rows"]
    assert [row["function"] for row in rows].count("add_up") == 1
    sonde("export", model.profile, "--to", "callgrind", "-o", "calls")
    assert f"{model.script}:größe_λ" in run("callgrind_annotate", "--inclusive=yes", "calls").stdout


def test_a_program_that_loads_python_has_its_frames(build):
    (library,) = Path("/usr/lib/x86_64-linux-gnu").glob("libpython3.*[0-9].so.1")
    record("profile", "--rate", 2000, build("host.c", "-ldl"), library, MODEL, 0.03)
    stack = next(
        stack
        for stack in stacks("profile", "--mine")
        if stack[-1]["function"] == "main" and len(stack) > 1
    )
    assert [(row["function"], row["module"]) for row in stack[:3]] == [
        ("main", "host"),
        ("<module>", "[Python]"),
        ("main", "[Python]"),
    ]


BUSY = "import os\nwhile os.times()[0] < 0.3: [n for n in range(10000)]"


@pytest.mark.parametrize("python", listed_in("SONDE_UNKNOWN_PYTHONS"))
def test_an_unknown_python_has_native_frames_and_a_warning(python):
    report = sonde_json("report", record("profile", python, "-c", BUSY), "--by", "module")
    assert "[Python]" not in [row["module"] for row in report["rows"]]
    assert any("Python's frames are missing" in warning for warning in report["warnings"])


def test_counting_says_that_its_frames_are_native():
    record("profile", "--exact", DEBIAN, "-S", "-c", "for n in range(300000): pass")
    warnings = sonde_json("report", "profile")["warnings"]
    assert any("only the interpreter's native frames" in warning for warning in warnings)


def test_a_function_that_ran_just_before_a_kill_has_its_name(spawn):
    script = PROGRAMS / "last_work.py"
    job = spawn(SONDE, "record", "-q", "--rate", 2000, "-o", "profile", DEBIAN, script)
    job.stdout.readline()
    wait_until(lambda: "last" in functions("profile"))
    os.killpg(job.pid, signal.SIGKILL)
    job.wait()
    seen = {tuple(python_names(stack)) for stack in stacks("profile")}
    assert ("<module>", "last", "spin") in seen
    assert not any("[unknown]" in names for names in seen)
