"""MPI calls and OpenMP regions keep their whole calling context, and MPI's inside is folded."""

from collections import Counter
from pathlib import Path

import pytest

from harness import ROOT, functions, line_of, run, sonde, sonde_json
from mpi_harness import IMPLEMENTATIONS, record_job

PROGRAMS = Path(__file__).parent / "programs"
SOURCE = PROGRAMS / "contexts.c"
PLAIN_CALLS = ["-fno-inline", "-fno-optimize-sibling-calls", "-w"]
SETTINGS = {"OMP_WAIT_POLICY": "passive"}


@pytest.fixture(scope="module", params=IMPLEMENTATIONS)
def job(request, tmp_path_factory):
    """The profile, and the seconds that all ranks waited for ocean and for land."""
    folder = tmp_path_factory.mktemp("contexts")
    compiler = f"mpicc.{request.param}"
    run(compiler, "-O2", "-g", "-fopenmp", *PLAIN_CALLS, SOURCE, "-o", folder / "contexts")
    output = record_job(folder / "p", request.param, 2, folder / "contexts", env=SETTINGS).stdout
    rows = [map(float, line.split()) for line in output.splitlines()]
    return folder / "p", dict(
        zip(["ocean", "land"], map(sum, zip(*rows, strict=True)), strict=True)
    )


def sites(profile, *options):
    return {row["call"]: row for row in sonde_json("mpi", profile, *options)["rows"]}


def regions(profile, *options):
    return {row["function"]: row for row in sonde_json("openmp", profile, *options)["rows"]}


def test_a_wrappers_waits_divide_among_its_callers(job):
    profile, waited = job
    barrier = sites(profile)["MPI_Barrier"]
    assert (barrier["function"], barrier["calls"]) == ("synchronise", 20)
    callers = {row["function"]: row for row in barrier["callers"]}
    assert {name: (row["calls"], row["line"]) for name, row in callers.items()} == {
        "ocean": (6, line_of(SOURCE, "ocean waits")),
        "land": (14, line_of(SOURCE, "land waits")),
    }
    assert 0.9 * waited["ocean"] < callers["ocean"]["time"] < 1.001 * waited["ocean"]
    assert callers["land"]["time"] < 1.001 * waited["land"] + 1e-5
    assert "├ ocean" in sonde("mpi", profile).stdout.replace("└", "├")


def test_a_row_for_each_context(job):
    rows = sonde_json("mpi", job[0], "--by", "context")["rows"]
    stacks = {
        tuple(frame["function"] for frame in row["stack"][:4]): row["calls"]
        for row in rows
        if row["call"] == "MPI_Barrier"
    }
    assert stacks == {
        ("synchronise", "exchange", "ocean", "main"): 6,
        ("synchronise", "exchange", "land", "main"): 14,
    }


def test_a_librarys_calls_and_regions_lead_to_the_users_line(job):
    place = ("main", line_of(SOURCE, "/* output */"), "write_field")
    own = ["--mine-is", "*contexts.c"]
    for row in [sites(job[0], *own)["MPI_Bcast"], regions(job[0], *own)["main"]]:
        assert (row["function"], row["line"], row["via"]) == place
    assert sites(job[0])["MPI_Bcast"]["function"] == "agree"


def test_a_focus_keeps_the_calls_within_it(job):
    profile, waited = job
    assert {call: row["calls"] for call, row in sites(profile, "--focus", "land").items()} == {
        "MPI_Barrier": 14,
        "MPI_Sendrecv_replace": 14,
    }
    assert list(sites(profile, "--focus", "MPI_Bcast")) == ["MPI_Bcast"]
    assert sites(profile, "--focus", "compute") == {}
    ranks = sonde_json("mpi", profile, "--focus", "ocean", "--by", "rank")
    assert sum(row["mpi"] for row in ranks["rows"]) == pytest.approx(waited["ocean"], rel=0.1)
    assert ranks["busiest_rank"] == 0
    assert ranks["load_balance"] < 0.75  # It is 0.5, but for the regions' forks.


def test_traffic_refuses_a_focus(job):
    result = sonde("mpi", job[0], "--by", "link", "--focus", "land", check=False)
    assert result.returncode == 2
    assert "--focus" in result.stderr


def test_a_region_divides_among_its_callers(job):
    region = regions(job[0])["smooth"]
    assert {row["function"]: (row["instances"], row["line"]) for row in region["callers"]} == {
        "ocean": (6, line_of(SOURCE, "ocean smooths")),
        "land": (14, line_of(SOURCE, "land smooths")),
    }
    assert sum(row["elapsed"] for row in region["callers"]) == pytest.approx(
        region["elapsed"], abs=1e-8
    )
    within = sonde_json("openmp", job[0], "--focus", "land")
    assert [(row["function"], row["instances"]) for row in within["rows"]] == [("smooth", 14)]
    assert within["utilisation"] is None
    assert "compute" not in [row["function"] for row in within["serial_functions"]]
    assert regions(job[0], "--focus", "compute") == {}


def test_a_phase_keeps_its_own_calls_regions_and_traffic(job):
    profile, waited = job
    first, second = (sonde_json("mpi", profile, "--phase", name) for name in ["start", "level 1"])
    assert {row["call"]: row["calls"] for row in second["rows"]} == {
        "MPI_Barrier": 14,
        "MPI_Sendrecv_replace": 14,
    }
    barrier = sites(profile, "--phase", "start")["MPI_Barrier"]
    assert barrier["calls"] == 6
    assert 0.9 * waited["ocean"] < barrier["time"] < 1.001 * waited["ocean"]
    assert first["elapsed"] >= 0.3 and first["load_balance"] < 0.75
    for phase, messages in [("start", []), ("level 1", [7, 7])]:
        links = sonde_json("mpi", profile, "--phase", phase, "--by", "link")["rows"]
        assert [row["messages"] for row in links] == messages
    assert regions(profile, "--phase", "level 1")["smooth"]["instances"] == 14
    assert list(regions(profile, "--phase", "level 2")) == ["write_field"]


@pytest.mark.parametrize("command", ["mpi", "openmp"])
def test_windows_add_up_to_the_run(job, command):
    profile, _ = job
    key, count = ("time", "calls") if command == "mpi" else ("elapsed", "instances")
    middle = sonde_json("openmp", profile)["elapsed"] / 2
    parts = [sonde_json(command, profile, option, middle) for option in ["--to", "--from"]]
    whole = sonde_json(command, profile)
    for name in [key, count]:
        total = sum(row[name] for part in parts for row in part["rows"])
        assert total == pytest.approx(sum(row[name] for row in whole["rows"]), abs=1e-6)
    assert parts[0]["elapsed"] <= 1.05 * middle
    if command == "mpi":
        for part in parts:
            in_span = sum(row["time"] for row in part["rows"] if row["kind"] != "start and end")
            assert in_span <= 2.001 * (part["elapsed"] or 0)


def test_the_inside_of_a_call_is_folded_into_it(job):
    profile, _ = job
    folded = functions(profile, "--focus", "multiply")
    whole = functions(profile, "--focus", "multiply", "--internals")
    call = folded["MPI_Reduce_local"]
    assert call["self"] == call["inclusive"] > 0.5 * folded["multiply"]["inclusive"]
    assert sum(row["self"] for name, row in whole.items() if "MPI_" not in name) > call["self"] / 2
    assert whole["multiply"]["inclusive"] == pytest.approx(folded["multiply"]["inclusive"])


def test_the_programs_own_callback_stays_below_the_call(job):
    rows = sonde_json("callers", "slow_sum", job[0])["rows"]
    assert [row["function"] for row in rows] == ["MPI_Reduce_local"]


def test_counts_are_folded_too(build):
    program = build("contexts.c", "-fopenmp", *PLAIN_CALLS, compiler="mpicc.mpich")
    record_job("p", "mpich", 2, "--exact", program, env=SETTINGS)
    barrier = functions("p")["MPI_Barrier"]
    assert barrier["calls"] == 20
    assert barrier["self"] == barrier["inclusive"] == sites("p")["MPI_Barrier"]["inclusive"]
    assert sites("p", "--internals")["MPI_Barrier"]["inclusive"] == barrier["inclusive"]
    assert sonde_json("report", "p", "--internals")["total"] == sonde_json("report", "p")["total"]
    callers = sites("p")["MPI_Barrier"]["callers"]
    assert {row["function"]: row["calls"] for row in callers} == {"ocean": 6, "land": 14}


def paths_of(profile):
    paths = Counter()
    for row in sonde_json("mpi", profile, "--by", "context")["rows"]:
        if row["call"] == "MPI_Barrier":
            names = [frame["function"] for frame in reversed(row["stack"])]
            paths["".join(name for name in names if len(name) == 1)] += row["calls"]
    return paths


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_no_context_is_taken_for_another(build, level):
    program = build("mazes.c", level, *PLAIN_CALLS, compiler="mpicc.mpich")
    taken = record_job("p", "mpich", 1, program, 20000, 4).stdout.split()
    assert paths_of("p") == Counter(taken)


def test_endless_contexts_stay_bounded_and_lose_no_call(build):
    program = build("mazes.c", "-O2", *PLAIN_CALLS, compiler="mpicc.mpich")
    record_job("p", "mpich", 1, program, 60000, 40)
    rows = sonde_json("mpi", "p")["rows"]
    assert sum(row["calls"] for row in rows if row["call"] == "MPI_Barrier") == 60000
    assert sum(path.stat().st_size for path in Path("p").glob("*.process")) < 3e6


@pytest.mark.parametrize("command", ["mpi", "openmp"])
def test_an_old_profile_refuses_a_focus(command):
    old = ROOT / "tests/release/version-2/sampled"
    result = sonde(command, old, "--focus", "main", check=False)
    assert result.returncode == 2
    assert "--focus" in result.stderr
