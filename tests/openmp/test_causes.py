"""`sonde openmp --by cause` against planted delays."""

import pytest

from harness import sonde, sonde_json

each_runtime = pytest.mark.parametrize("compiler", ["gcc", "clang"], ids=["libgomp", "libomp"])


def record_delays(build, source, compiler):
    """The causes, and by name each wait with its slack: a tenth, and the delays of the machine."""
    flags = ["-fopenmp", "-fno-inline", "-fno-optimize-sibling-calls"]
    program = build(source, *flags, compiler=compiler)
    result = sonde("record", "-q", "-o", "p", program, env={"OMP_WAIT_POLICY": "passive"})
    waits = {
        name: (float(waited), 0.1 * float(waited) + float(strayed) + result.stolen)
        for name, waited, strayed in map(str.split, result.stdout.splitlines())
    }
    return sonde_json("openmp", "p", "--by", "cause")["rows"], waits


@each_runtime
def test_the_code_that_kept_the_last_thread(build, compiler):
    rows, waits = record_delays(build, "late.c", compiler)
    causes = {row["function"]: row for row in reversed(rows)}
    radiation, read_table = causes["radiation"], causes["read_table"]
    assert not radiation["asleep"] and read_table["asleep"]
    assert "±" in sonde("openmp", "p", "--by", "cause", env={"COLUMNS": "60"}).stdout

    waited, slack = waits["radiation"]
    slack += radiation["caused_error"]
    assert radiation["caused"] == pytest.approx(waited, abs=slack)
    assert causes.get("dynamics", {"caused": 0})["caused"] < slack
    waited, slack = waits["read_table"]
    assert read_table["caused"] == pytest.approx(waited, abs=slack)

    imbalance = sum(row["imbalance"] for row in sonde_json("openmp", "p")["rows"])
    assert sum(row["caused"] for row in rows) == pytest.approx(imbalance, abs=1e-6)
    assert "radiation" in sonde("openmp", "p").stdout


@each_runtime
def test_tasks_and_nested_regions_that_kept_it(build, compiler):
    rows, waits = record_delays(build, "late_inside.c", compiler)

    def caused(region, culprit):
        return sum(
            row["caused"]
            for row in rows
            if row["region"].startswith(region) and culprit in f"{row['function']} {row['callee']}"
        )

    assert any(row["region"].startswith("nest") and row["callee"] == "radiation" for row in rows)
    culprits = {"awaited_task": "radiation", "inner_thread": "radiation", "inner_team": "nest"}
    for region, culprit in culprits.items():
        waited, slack = waits[region]
        assert caused(region, culprit) == pytest.approx(waited, abs=slack), region
