"""Debian's programs give their native output under each engine, and a profile that makes sense."""

import re
import shutil
from pathlib import Path

import pytest

from harness import run, sonde, sonde_json
from mpi_harness import SETTINGS
from stress.debian import INPUTS, PROGRAMS
from transparency.engines import PROFILE, each_engine, recorder


def outcome(program, *profiler):
    """Both runs are at one path, which some programs print."""
    shutil.rmtree("work", ignore_errors=True)
    shutil.copytree("prepared", "work")
    env = {**SETTINGS, "OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1, **program.env}
    result = run("bash", "-c", program.command, "-", *profiler, cwd="work", env=env, check=False)
    streams = [
        [line for line in text.splitlines() if re.search(program.lines, line)]
        for text in (result.stdout, result.stderr)
    ]
    return result.returncode, *streams


def check_sense(program):
    info = sonde_json("info", PROFILE)
    assert info["finished"]
    modules = sonde_json("report", PROFILE, "--by", "module")
    own = [row for row in modules["rows"] if re.search(program.modules, row["module"] or "unknown")]
    assert sum(row["self"] for row in own) > 0.2 * modules["total"]
    report = sonde_json("report", PROFILE)
    assert sum(row["self"] for row in report["rows"]) == pytest.approx(report["total"])
    assert max(row["inclusive"] for row in report["rows"]) <= report["total"] * (1 + 1e-9)
    if info["engine"] == "sampled":
        measured = sum((row["user_time"] or 0) + (row["system_time"] or 0) for row in info["rows"])
        # Slow samples are left out of the total. At high rates they may take all that
        # src/sampler/threads/budget.c allows: a quarter of a second, and then a tenth of the time.
        left_out = 0.25 + 0.1 * measured if info["samples"] > 1000 * measured else 0
        assert 0.9 * measured - left_out < report["total"] < 1.1 * measured
        if "generated" not in program.modules:
            assert info["complete_stacks"] > 0.95 * info["samples"]
    sonde("advise", PROFILE)
    sonde("html", PROFILE, "-o", "page.html")


def prepare(name):
    program = PROGRAMS[name]
    executable = program.needs or program.command.split('"$@" ')[1].split()[0]
    if not shutil.which(executable):
        pytest.skip(f"{executable} is not installed; scripts/setup stress installs it")
    shutil.copytree(INPUTS, "prepared")
    run("bash", "-ec", program.prepare, cwd="prepared")
    return program


@each_engine
@pytest.mark.parametrize("name", PROGRAMS)
def test_debian_program(engine, name):
    program = prepare(name)
    native = outcome(program)
    assert native[0] == 0 and native[1], native
    assert outcome(program, *recorder(engine, Path(PROFILE).resolve())) == native
    check_sense(program)


# What these do does not depend on where their memory lies, which traces can change.
@pytest.mark.parametrize("name", ["gnuplot", "pari", "perl", "sqlite"])
def test_traces_change_no_count_of_a_real_program(name, monkeypatch):
    program = prepare(name)
    monkeypatch.setenv("PERL_HASH_SEED", "1")
    monkeypatch.setenv("PYTHONHASHSEED", "1")

    def counts(settings):
        monkeypatch.setenv("SONDE_EXACT_SETTINGS", settings)
        outcome(program, "setarch", "-R", *recorder("exact", Path(settings).resolve()))
        rows = sonde_json("report", settings)["rows"]
        # The rest follows the clock, the process id and random names.
        own = [row for row in rows if row["self"] > 100_000]
        return {row["function"]: (row["self"], row["calls"], row["inclusive"]) for row in own}

    assert counts("hot=2") == counts("hot=0") != {}
