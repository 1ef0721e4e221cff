"""The summary after a run, on counts so that its shares are known."""

import re
from pathlib import Path

from harness import line_of, sonde


def test_namesakes_and_a_caller_with_less_than_half_are_marked(build):
    library = build("twin.c", "-O1", "-DLIBRARY", "-shared", "-fPIC")
    program = build("twin.c", "-O1", "-Wl,--no-as-needed", str(library))
    summary = sonde("record", "--exact", program, env={"COLUMNS": 160}).stderr
    rows = re.findall(r"(?m)spin in (\S+) +twin\.c:\d+(.*)$", summary)
    assert rows == [(program.name, " (25%)"), (library.name, "")]


def test_cost_inside_a_library_is_traced_to_the_programs_own_line(build):
    summary = sonde("record", "--exact", build("sorting.c"), env={"COLUMNS": 160}).stderr
    line = line_of(Path(__file__).parent / "programs" / "sorting.c", "the sort")
    assert re.search(rf"(?m) compare +qsort(_r)? at sorting\.c:{line}$", summary)


def test_a_phase_without_a_name_is_given_by_its_call(build):
    library = build("phases.c", "-DLIBRARY", "-shared", "-fPIC", "-s")
    program = build("phases.c", "-Wl,--no-as-needed", str(library))
    summary = sonde("record", "--exact", program, env={"COLUMNS": 160}).stderr
    line = line_of(Path(__file__).parent / "programs" / "phases.c", "the lighter")
    assert re.search(rf"{re.escape(library.name)} at phases\.c:{line} 2\d%", summary)
