"""What sonde takes for granted about each Python, against that Python's own word."""

import pytest

from harness import ROOT, run
from python.pythons import PROGRAMS, PYTHONS

SOURCE = ROOT / "src"


@pytest.mark.parametrize("python", PYTHONS)
def test_offsets_are_those_of_the_headers(python, build):
    asking = "import sysconfig as s; print(s.get_path('include'), s.get_python_version())"
    headers, version = run(python, "-c", asking).stdout.split()
    folders = [f"-I{folder}" for folder in (SOURCE, headers, f"{headers}/internal")]
    assert run(build("layout.c", SOURCE / "python" / "layout.c", *folders)).stdout == f"{version}\n"


@pytest.mark.parametrize("python", PYTHONS)
def test_line_tables_give_the_lines_that_python_gives(python):
    source = SOURCE / "python" / "line_table.c"
    run("gcc", "-O2", "-shared", "-fPIC", f"-I{SOURCE}", source, "-o", "decoder.so")
    checked, wrong = run(python, PROGRAMS / "line_tables.py", "./decoder.so").stdout.split()
    assert int(checked) > 1000
    assert int(wrong) == 0
