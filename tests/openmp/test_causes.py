"""`sonde openmp --by cause` against planted delays."""

import pytest

from harness import sonde, sonde_json


@pytest.mark.parametrize("compiler", ["gcc", "clang"], ids=["libgomp", "libomp"])
def test_the_code_that_kept_the_last_thread(build, compiler):
    flags = ["-fopenmp", "-fno-inline", "-fno-optimize-sibling-calls"]
    program = build("late.c", *flags, compiler=compiler)
    result = sonde("record", "-q", "-o", "p", program, env={"OMP_WAIT_POLICY": "passive"})
    computing, sleeping = map(float, result.stdout.split())
    rows = sonde_json("openmp", "p", "--by", "cause")["rows"]
    causes = {row["function"]: row for row in reversed(rows)}

    assert not causes["radiation"]["asleep"] and causes["read_table"]["asleep"]
    error = causes["radiation"]["caused_error"]
    assert causes["radiation"]["caused"] == pytest.approx(computing, abs=0.1 * computing + error)
    assert causes["read_table"]["caused"] == pytest.approx(sleeping, rel=0.1)
    assert causes.get("dynamics", {"caused": 0})["caused"] < causes["radiation"]["caused"] / 2
    waits = sum(row["imbalance"] for row in sonde_json("openmp", "p")["rows"])
    assert sum(row["caused"] for row in rows) == pytest.approx(waits, abs=1e-6)
    assert "radiation" in sonde("openmp", "p").stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang"], ids=["libgomp", "libomp"])
def test_tasks_and_nested_regions_that_kept_it(build, compiler):
    flags = ["-fopenmp", "-fno-inline", "-fno-optimize-sibling-calls"]
    program = build("late_inside.c", *flags, compiler=compiler)
    result = sonde("record", "-q", "-o", "p", program, env={"OMP_WAIT_POLICY": "passive"})
    waited = dict(map(str.split, result.stdout.splitlines()))
    rows = sonde_json("openmp", "p", "--by", "cause")["rows"]
    culprits = {"awaited_task": "radiation", "inner_thread": "radiation", "inner_team": "nest"}
    rows_of_nest = [row for row in rows if row["region"].startswith("nest")]
    assert rows_of_nest[0]["callee"] == "radiation"
    for region, culprit in culprits.items():
        first = next(row for row in rows if row["region"].startswith(region))
        assert culprit in f"{first['function']} {first['callee']}"
        assert first["caused"] == pytest.approx(float(waited[region]), rel=0.1)
