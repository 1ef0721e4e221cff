"""`record --locks` against the waits that the programs measure themselves."""

import signal
from pathlib import Path

import pytest

from harness import line_of, record, sonde, sonde_json

SOURCE = Path(__file__).parent / "programs" / "holders.c"


@pytest.fixture(scope="module")
def scenes(build, tmp_path_factory):
    """The profile, and the seconds that each function printed."""
    profile = tmp_path_factory.mktemp("scenes") / "run"
    output = sonde("record", "--locks", "-o", profile, build("holders.c"), "waits").stdout
    return profile, {name: float(time) for name, time in map(str.split, output.splitlines())}


def rows_of(profile, waiter, *options):
    return [
        row for row in sonde_json("locks", profile, *options)["rows"] if row["waiter"] == waiter
    ]


def lock_findings(profile):
    return [
        row for row in sonde_json("advise", profile)["rows"] if row["kind"] == "lock-contention"
    ]


@pytest.mark.parametrize(
    ("waiter", "lock", "holder"),
    [
        ("lookup", "table_lock", "rebuild"),
        ("answer", "table_lock", "announce"),
        ("impatient", "[unnamed]", "rebuild"),
    ],
)
def test_a_wait_has_its_lock_holder_and_length(scenes, waiter, lock, holder):
    profile, measured = scenes
    (row,) = rows_of(profile, waiter)
    assert (row["lock"], row["kind"], row["holder"], row["waits"]) == (lock, "mutex", holder, 1)
    assert row["wait"] == pytest.approx(measured[waiter], rel=0.1)


def test_lines_are_those_that_take_the_lock(scenes):
    (row,) = rows_of(scenes[0], "lookup")
    assert (row["holder_file"], row["holder_line"]) == (
        str(SOURCE),
        line_of(SOURCE, "rebuild takes"),
    )
    assert (row["waiter_file"], row["waiter_line"]) == (
        str(SOURCE),
        line_of(SOURCE, "lookup waits"),
    )


def test_a_wait_is_shared_among_its_holders(scenes):
    profile, measured = scenes
    rows = {row["holder"]: row for row in rows_of(profile, "write_grid")}
    assert {(row["lock"], row["kind"]) for row in rows.values()} == {("grid_lock", "write")}
    assert sum(row["waits"] for row in rows.values()) == 1
    first = measured["read_short"]
    assert rows["read_short"]["wait"] == pytest.approx(first, abs=0.05)
    assert rows["read_long"]["wait"] == pytest.approx(measured["write_grid"] - first, abs=0.05)


def test_filters_keep_their_waits(scenes):
    profile, _ = scenes
    assert [row["waiter"] for row in sonde_json("locks", profile, "--focus", "lookup")["rows"]] == [
        "lookup"
    ]
    assert sonde_json("locks", profile, "--thread", "1")["rows"] == []
    assert rows_of(profile, "lookup", "--from", "1.2") == []
    assert rows_of(profile, "impatient", "--from", "1.2") != []


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cpp_mutexes_lead_to_own_code(build, level):
    measured = float(sonde("record", "--locks", "-o", "run", build("table.cpp", level)).stdout)
    result = sonde_json("locks", "run")
    assert result["wait"] == pytest.approx(measured, rel=0.1)
    by_rebuild = [row for row in result["rows"] if "rebuild" in (row["holder"] or "")]
    assert sum(row["wait"] for row in by_rebuild) > 0.9 * result["wait"]
    assert all(row["lock"].endswith("table_lock") for row in by_rebuild)
    (finding,) = lock_findings("run")
    assert "rebuild" in finding["function"]
    assert "table_lock" in finding["evidence"]


def test_without_the_option_the_advice_suggests_it(build):
    record("run", build("table.cpp", "-O2"))
    (finding,) = lock_findings("run")
    assert "--locks" in finding["remedy"]
    refusal = sonde("locks", "run", check=False)
    assert (refusal.returncode, "record --locks" in refusal.stderr) == (1, True)


def test_calls_return_what_they_would_and_earn_no_advice(build):
    record("run", "--locks", build("holders.c"), "errors")
    assert sonde_json("locks", "run")["wait"] < 0.1
    assert lock_findings("run") == []


def test_a_deadlock_names_both_sides(build):
    result = sonde("record", "--locks", "-o", "run", build("holders.c"), "deadlock", check=False)
    assert result.returncode in (-signal.SIGALRM, 128 + signal.SIGALRM)
    rows = sonde_json("locks", "run")["rows"]
    assert {(row["waiter"], row["lock"], row["holder"], row["open_waits"]) for row in rows} == {
        ("one_way", "table_lock", "other_way", 1),
        ("other_way", "other_lock", "one_way", 1),
    }
