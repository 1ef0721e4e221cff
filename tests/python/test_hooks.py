"""Python's lines above NumPy, Fortran and OpenMP, and in the stacks that hooks capture."""

import pytest

from harness import line_of, record, sonde, sonde_json
from mpi_harness import record_job
from python.pythons import DEBIAN, PROGRAMS, PYTHONS, python_names, stacks

DRIVER = PROGRAMS / "driver.py"
RANKS = PROGRAMS / "ranks.py"
THREADS = {"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive", "OPENBLAS_NUM_THREADS": 1}


@pytest.fixture(scope="module", params=PYTHONS)
def driver(request, build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    kernel = build("kernel.f90", "-g0", "-fopenmp", "-shared", "-fPIC", name="kernel.so")
    command = ["--memory", "--io", "--locks", request.param, DRIVER, kernel]
    return record(folder / "profile", *command, env=THREADS, cwd=folder)


def by_line(*command, key="line"):
    return {row[key]: row for row in reversed(sonde_json(*command)["rows"])}


def test_workers_and_fortran_are_charged_to_the_lines_that_called(driver):
    lines = by_line("report", driver, "--mine", "--by", "line", "--focus", "smooth*")
    assert {line for line, row in lines.items() if row["self"]} == {
        line_of(DRIVER, f"{which} region") for which in ("first", "second")
    }
    working = [
        stack for stack in stacks(driver, "--thread", 1) if stack[-1]["module"] == "libm.so.6"
    ]
    assert {tuple(python_names(stack)) for stack in working} == {("<module>", "in_fortran")}


def test_blocks_are_at_their_lines(driver):
    lines = by_line("memory", driver)
    for which, size in (("first", 30_000_000), ("second", 20_000_000)):
        row = lines[line_of(DRIVER, f"{which} block")]
        assert (row["variable"], row["allocated"]) == (which, pytest.approx(size, abs=1 << 20))


def test_writes_are_at_their_lines(driver):
    lines = by_line("io", driver, "--by", "site")
    written = [lines[line_of(DRIVER, f"{which} write")] for which in ("first", "second")]
    assert [(row["writes"], row["bytes_written"]) for row in written] == [(100, 100), (100, 300)]


def test_a_lock_has_the_lines_of_both_sides(driver):
    row = by_line("locks", driver, key="waiter_line")[line_of(DRIVER, "# waits")]
    assert (row["holder"], row["holder_line"]) == ("hold", line_of(DRIVER, "# releases"))


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    profile = tmp_path_factory.mktemp("ranks") / "profile"
    record_job(profile, "openmpi", 2, DEBIAN, RANKS, env=THREADS)
    return profile


def barriers(profile):
    rows = sonde_json("mpi", profile, "--mine")["rows"]
    return {
        (row["function"], row["line"]): row["calls"] for row in rows if row["call"] == "MPI_Barrier"
    }


def test_mpi4py_s_calls_are_at_their_lines_also_in_a_summary(ranks):
    sonde("merge", "--summary", ranks, "-o", "summary")
    expected = {
        ("step", line_of(RANKS, "thrice")): 2 * 300,
        ("meet", line_of(RANKS, "the barrier")): 2 * 100,
    }
    assert barriers(ranks) == barriers("summary") == expected


def test_numpy_is_charged_to_the_line_that_called_it(ranks):
    report = sonde_json("report", ranks, "--mine", "--by", "line", "--focus", "compute")
    assert report["rows"][0]["line"] == line_of(RANKS, "# in NumPy")
    whole = sonde_json("report", ranks, "--by", "module", "--focus", "compute")
    assert whole["rows"][0]["module"].startswith(("_multiarray_umath", "libm"))
