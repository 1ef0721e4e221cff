"""The simulation's own code disturbs neither the program nor the count of its instructions."""

from pathlib import Path

import pytest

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
