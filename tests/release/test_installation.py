"""An installation, moved to an awkward place, and what `sonde doctor` says of it."""

import json
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run, sonde_json


@pytest.fixture
def prefix():
    run("cmake", "--install", BUILD, "--prefix", Path("first").resolve())
    return Path("first").rename("déjà vu").resolve()


def diagnoses(text):
    return {row["subject"]: row for row in json.loads(text)["rows"]}


@pytest.mark.parametrize("engine", ["--rate=2000", "--exact"])
def test_a_moved_installation_profiles_the_example(prefix, build, engine):
    model = build(ROOT / "examples" / "model.f90")
    result = run(prefix / "bin" / "sonde", "record", engine, model)
    assert result.stdout == run(model).stdout
    assert "physics::radiate" in result.stderr
    next_command = result.stderr.split("Next:")[1].strip()
    assert run("sh", "-c", next_command, env={"PATH": prefix / "bin"}, executable="/bin/sh").stdout


def test_the_marks_of_phases_are_installed(prefix):
    Path("a.f90").write_text('use sonde\ncall sonde_phase("solve")\nend\n')
    Path("a.c").write_text('#include <sonde.h>\nint main(void) { sonde_phase("solve"); }\n')
    run("gfortran", prefix / "include" / "sonde.f90", "a.f90", "-o", "fortran")
    run("gcc", "-I", prefix / "include", "a.c", "-o", "c")
    for name in ("fortran", "c"):
        run(f"./{name}")
        assert "start (" in run(prefix / "bin" / "sonde", "record", f"./{name}").stderr


def test_doctor_finds_a_missing_engine(prefix):
    healthy = diagnoses(run(prefix / "bin" / "sonde", "doctor", "--format", "json").stdout)
    assert healthy["sampling"]["verdict"] == healthy["counting"]["verdict"] == "ok"
    shutil.rmtree(prefix / "lib")
    result = run(prefix / "bin" / "sonde", "doctor", "--format", "json", check=False)
    assert result.returncode == 1
    assert "missing" in diagnoses(result.stdout)["sampling"]["fact"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "and lines"),
        (("-g0",), "no lines"),
        (("-s",), "stripped"),
        (("-static",), "statically"),
    ],
)
def test_doctor_says_what_a_build_will_show(build, flags, words):
    program = build(ROOT / "tests" / "reading" / "programs" / "shapes.c", *flags)
    rows = sonde_json("doctor", program)["rows"]
    assert any(words in row["fact"] for row in rows if row["subject"] == "program")
