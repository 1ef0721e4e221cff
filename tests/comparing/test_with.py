"""report --with: the times of one run beside the counts of another."""

import pytest

from harness import functions, record, sonde, sonde_json

CALLS = 400
FLOPS_PER_CALL = 200_000
FLAGS = ("-fno-unroll-loops",)


@pytest.fixture(scope="module")
def profiles(build, tmp_path_factory):
    command = (build("phases.c", *FLAGS), CALLS, CALLS)
    folder = tmp_path_factory.mktemp("profiles")
    counts = record(folder / "counts", "--exact", *command)
    return record(folder / "times", "--rate", 2000, *command), counts


def test_rates_follow_from_both_profiles(profiles):
    times, counts = profiles
    time = functions(times, "--no-inline")["steady"]
    instructions = functions(counts, "--no-inline")["steady"]["self"]
    for first, second, own in ((times, counts, time["self"]), (counts, times, instructions)):
        row = functions(first, "--with", second, "--no-inline")["steady"]
        assert (row["self"], row["time"], row["instructions"]) == (own, time["self"], instructions)
        assert (row["calls"], row["flops"]) == (CALLS, CALLS * FLOPS_PER_CALL)
        assert row["time_per_call"] == pytest.approx(time["inclusive"] / CALLS)
        assert row["instructions_per_ns"] == pytest.approx(instructions / time["self"] / 1e9)
        assert row["gflops"] == pytest.approx(CALLS * FLOPS_PER_CALL / time["self"] / 1e9)


def test_loops_get_times_and_trips(profiles):
    rows = sonde_json("report", profiles[0], "--with", profiles[1], "--by", "loop")["rows"]
    for row in rows[:2]:
        assert (row["trips"], row["flops"]) == (100_000, CALLS * FLOPS_PER_CALL)
        assert row["gflops"] == pytest.approx(row["flops"] / row["time"] / 1e9)


def test_no_rate_rests_on_a_few_samples(profiles):
    row = functions(profiles[0], "--with", profiles[1])["exit"]
    assert (row["calls"], row["time_per_call"], row["instructions_per_ns"]) == (1, None, None)


def test_profiles_that_do_not_belong_together(build, profiles):
    times, counts = profiles
    assert "sonde diff" in sonde("report", times, "--with", times, check=False).stderr
    shorter = record("shorter", build("phases.c", *FLAGS), 1, 1)
    warnings = sonde_json("report", shorter, "--with", counts)["warnings"]
    assert any("different arguments" in warning for warning in warnings)
    other = record("other", build("phases.c", "-O1"), 1, 1)
    result = sonde("report", other, "--with", counts, check=False)
    assert result.returncode == 1
    assert "not of the same binary" in result.stderr
