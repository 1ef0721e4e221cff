"""Extensions that the user has built with -g, through f2py, Cython and SWIG."""

import re
import shutil
from pathlib import Path

import pytest

from harness import line_of, need, run, sonde, sonde_json
from python.pythons import DEBIAN, PROGRAMS

SCRIPT = PROGRAMS / "extended.py"
FOLDERS = (
    "import numpy.f2py, sysconfig;"
    "print(sysconfig.get_path('include'), numpy.get_include(), numpy.f2py.get_include())"
)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extensions")
    includes = run(DEBIAN, "-c", FOLDERS).stdout.split()
    for source in (PROGRAMS / "solver.f90", Path(includes[-1], "fortranobject.c")):
        shutil.copy(source, folder)
    run(need("f2py3"), "solver.f90", "-m", "python_solver", cwd=folder)
    run(need("cython3"), "-3", PROGRAMS / "series.pyx", "-o", folder / "series.c")
    run(need("swig"), "-python", "-o", folder / "halves_wrap.c", PROGRAMS / "halves.i")
    flags = ["-g", "-w", "-shared", "-fPIC", *(f"-I{include}" for include in includes)]
    wrapped = [
        "solver.f90",
        "python_solvermodule.c",
        "python_solver-f2pywrappers.f",
        "fortranobject.c",
    ]
    run("gfortran", *flags, *wrapped, "-o", "python_solver.so", cwd=folder)
    run("gcc", *flags, "series.c", "-o", "series.so", cwd=folder)
    run("gcc", *flags, "halves_wrap.c", PROGRAMS / "halves.c", "-o", "_halves.so", cwd=folder)
    profile, env = folder / "profile", {"PYTHONPATH": folder, "OPENBLAS_NUM_THREADS": 1}
    return profile, sonde("record", "--rate", 2000, "-o", profile, DEBIAN, SCRIPT, env=env).stderr


def test_generated_wrappers_are_not_own(recorded):
    def files(*options):
        rows = sonde_json("report", recorded[0], "--by", "file", "--top", 0, *options)["rows"]
        return {Path(row["file"]).name for row in rows if row["file"]}

    assert files() >= {"python_solvermodule.c", "series.c", "halves_wrap.c"}
    assert files("--mine") == {"solver.f90", "halves.c", "extended.py"}
    modules = sonde_json("report", recorded[0], "--mine", "--by", "module")["rows"]
    assert "series.so" not in [row["module"] for row in modules]


def test_the_python_line_stands_above_own_fortran(recorded):
    profile, summary = recorded
    rows = sonde_json("report", profile, "--mine", "--by", "line", "--top", 0)["rows"]
    lines = {(Path(row["file"] or "").name, row["line"]): row for row in rows}
    stencil = lines["solver.f90", line_of(PROGRAMS / "solver.f90", "the stencil")]
    caller = line_of(SCRIPT, "# in Fortran")
    assert lines["extended.py", caller]["inclusive"] >= stencil["self"] > 0
    assert re.search(f"^Python: +extended.py:{caller} ", summary, re.MULTILINE)
