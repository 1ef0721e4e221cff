"""The simulation's own code disturbs neither the program nor the count of its instructions."""

from pathlib import Path

import pytest

from exact.counts import MODES
from exact.test_traces import Maze
from harness import functions, record, run, sonde

PROGRAMS = Path(__file__).parent.parent / "exact" / "programs"


@pytest.mark.parametrize(
    ("source", "flags"),
    [("paper.S", ["-nostdlib", "-static"]), ("faults.c", ["-D_GNU_SOURCE", "-lm"])],
    ids=["odd flags", "faults"],
)
def test_the_program_runs_as_without_it(build, source, flags):
    program = build(PROGRAMS / source, *flags)
    result = sonde("record", "-q", "-o", "simulated", "--cache", "--branches", program)
    assert result.stdout == run(program).stdout

    def own_costs(profile):
        rows = functions(profile).items()
        return {name: row["self"] for name, row in rows if row["module"] == Path(program).name}

    assert own_costs("simulated") == own_costs(record("plain", "--exact", program)) != {}


@pytest.mark.parametrize("option", ["--cache", "--cache-sample"])
def test_signals_find_the_programs_own_registers_in_traces(option):
    Path("maze.s").write_text(Maze(1).source())
    run("gcc", "-O1", PROGRAMS / "maze.c", "maze.s", "-o", "maze")
    tiny = ["--I1=256,1,64", "--D1=256,1,64"]
    settings = {"SONDE_EXACT_SETTINGS": MODES["early traces, checkpoints"]}
    result = sonde("record", "-q", option, *tiny, "./maze", "storm", env=settings)
    assert result.stdout == run("./maze", "storm").stdout != ""
