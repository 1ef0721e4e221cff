"""`sonde openmp` against what programs measured themselves, on each runtime."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from harness import SONDE, functions, line_of, record, run, sonde, sonde_json
from mpi_harness import mpirun, record_job, run_job

PROGRAMS = Path(__file__).parent / "programs"
PASSIVE = {"OMP_WAIT_POLICY": "passive"}
# A thread that yields gets no samples on a busy machine.
ACTIVE = {"OMP_WAIT_POLICY": "active", "KMP_USE_YIELD": 0}
RUNTIMES = {
    "libgomp": ("gcc", "-fopenmp"),
    "libomp": ("clang", "-fopenmp"),
    "gcc-on-libomp": ("gcc", "-fopenmp", "-l:libomp.so.5"),
}


def close_to(seconds, stolen=0):
    """Within 5%, and the time slice that a thread can lose between the program's clock and ours."""
    return pytest.approx(seconds, abs=0.05 * seconds + 0.015 + stolen)


def measure(program, *arguments, env=PASSIVE):
    """What the program printed, and what sonde says."""
    output = sonde("record", "-q", "-o", "p", program, *arguments, env=env).stdout
    return output, sonde_json("openmp", "p")


def by_function(result):
    return {row["function"]: row for row in result["rows"]}


@pytest.fixture(scope="module", params=RUNTIMES)
def runtime(request):
    return request.param


@pytest.fixture(scope="module")
def parallel(build, runtime):
    compiler, *flags = RUNTIMES[runtime]
    return lambda source: build(source, *flags, "-lm", compiler=compiler)


@pytest.fixture(scope="module", params=[ACTIVE, PASSIVE], ids=["active", "passive"])
def phases(request, parallel, tmp_path_factory):
    """The profile of phases.c, and what that measured."""
    profile = tmp_path_factory.mktemp("phases") / "p"
    output = sonde("record", "-q", "-o", profile, parallel("phases.c"), env=request.param).stdout
    return profile, json.loads(output)


def test_serial_time_and_skews_that_cancel_out(phases):
    profile, own = phases
    result = sonde_json("openmp", profile)
    regions = by_function(result)
    assert set(regions) == {"skewed", "balanced"}
    assert result["rows"][0]["potential_gain"] >= result["rows"][1]["potential_gain"]
    for name, region in regions.items():
        assert region["line"] == line_of(PROGRAMS / "phases.c", f"/* {name} */")
        assert Path(region["file"]).name == "phases.c"
        assert (region["instances"], region["threads"], region["lock_wait"]) == (5, 2, 0)
        assert region["elapsed"] == close_to(own[name])
        assert region["potential_gain"] == pytest.approx(region["imbalance"] + region["overhead"])
    assert regions["balanced"]["imbalance"] == close_to(own["balanced_wait"])
    assert regions["skewed"]["imbalance"] == close_to(sum(own["waits"]))
    waits = regions["skewed"]["waits"]
    assert [(wait["kind"], wait["instances"]) for wait in waits] == [
        ("barrier", 5),
        ("barrier", 5),
        ("end", 5),
    ]
    assert [wait["wait"] for wait in waits] == [close_to(wait) for wait in own["waits"]]

    # What the program cannot time, its start and its end, is serial too.
    untimed = result["elapsed"] - own["balanced"] - own["skewed"] - own["serial"]
    assert result["serial"] == close_to(own["serial"] + untimed)
    assert result["serial_functions"][0]["function"] == "spin"
    assert "[OpenMP runtime]" not in [row["function"] for row in result["serial_functions"]]
    assert sum(result["utilisation"]) == pytest.approx(result["elapsed"])
    assert result["utilisation"][2] == pytest.approx(own["both_working"], rel=0.15, abs=0.05)


def test_waiting_is_called_waiting_under_the_fork(phases):
    profile, _ = phases
    worker = ("--thread", "1", "--metric", "wall")
    rows = functions(profile, *worker)
    assert rows["main"]["inclusive"] >= rows["spin"]["inclusive"] > 0
    assert rows["[OpenMP idle]"]["self"] > 0.1
    callers = {row["function"] for row in sonde_json("callers", "work", profile)["rows"]}
    assert {name.split(" [")[0] for name in callers} == {"balanced", "skewed"}
    total = sonde_json("report", profile, *worker)["total"]
    modules = sonde_json("report", profile, "--by", "module", *worker)["rows"]
    assert sum(row["self"] for row in modules if "omp" in (row["module"] or "")) < 0.05 * total

    by_region = sonde_json("report", profile, "--by", "region,function", "--metric", "wall")["rows"]
    cost = {(row["region"], row["function"]): row["self"] for row in by_region}
    skewed = f"skewed [OpenMP line {line_of(PROGRAMS / 'phases.c', '/* skewed */')}]"
    assert cost[skewed, "[OpenMP wait]"] > 0.1
    assert cost[skewed, "spin"] > cost[None, "spin"] > 0
    regions = sonde_json("report", profile, "--by", "region")["rows"]
    assert [row["inclusive"] for row in regions] == [row["self"] for row in regions]


def test_every_construct_keeps_its_result_and_is_counted(parallel):
    output, result = measure(parallel("constructs.c"))
    assert output.split() == ["4950"] * 10
    found = sorted((row["function"], row["instances"], row["threads"]) for row in result["rows"])
    assert found == [
        ("dynamic_loop", 1, 2),
        ("locks", 1, 2),
        ("nested", 1, 2),
        ("nested", 10, 2),
        ("ordered_loops", 1, 2),
        ("recursive", 50, 1),
        ("runtime_loop", 1, 3),
        ("sections", 1, 2),
        ("tail_fork", 1, 2),
        ("task_loop", 1, 2),
        ("task_reduction", 1, 2),
    ]
    regions = by_function(result)
    assert sum(w["instances"] for w in regions["locks"]["waits"] if w["kind"] == "lock") == 200
    assert regions["recursive"]["elapsed"] <= result["elapsed"] - result["serial"]


@pytest.mark.parametrize("shape", ["tasks", "tree"])
def test_tasks_are_work(parallel, shape):
    output, result = measure(parallel("waits.c"), shape)
    (region,) = result["rows"]
    assert region["elapsed"] - region["potential_gain"] == close_to(float(output) / 2)
    rows = sonde_json("report", "p", "--by", "region")["rows"]
    assert rows[0]["region"] == region["region"]
    costs = functions("p")
    assert costs["main"]["inclusive"] >= costs["spin"]["inclusive"] > 0


def test_critical_sections(parallel):
    output, result = measure(parallel("waits.c"), "critical", env=ACTIVE)
    (region,) = result["rows"]
    assert region["lock_wait"] == close_to(float(output) / 2)
    assert [w["instances"] for w in region["waits"] if w["kind"] == "critical"] == [20]
    assert functions("p")["[OpenMP lock wait]"]["self"] > 0


def test_testing_a_lock_is_no_wait(parallel):
    _, result = measure(parallel("waits.c"), "test_lock")
    assert result["rows"][0]["lock_wait"] < 0.015


def test_workers_of_a_nested_team_continue_through_both_forks(parallel):
    _, result = measure(parallel("waits.c"), "nested")
    assert sorted(row["nested"] for row in result["rows"]) == [False, True]
    rows = functions("p", "--thread", "2")
    assert rows["main"]["inclusive"] >= rows["spin"]["inclusive"] > 0


def test_a_region_that_never_ends_is_not_serial(parallel):
    output, result = measure(parallel("waits.c"), "exit")
    assert result["rows"][0]["elapsed"] >= float(output)
    assert result["serial"] <= result["elapsed"] - float(output)


def test_small_stacks(parallel):
    output, _ = measure(parallel("constructs.c"), env={"OMP_STACKSIZE": "32K", **PASSIVE})
    assert output.split() == ["4950"] * 10


def test_waiting_for_the_dependences_of_an_undeferred_task(parallel):
    output, result = measure(parallel("undeferred.c"))
    (region,) = result["rows"]
    (wait,) = (wait for wait in region["waits"] if "task" in wait["kind"])
    assert wait["wait"] == close_to(float(output) / 2)


def test_waiting_for_an_earlier_iteration(parallel):
    output, result = measure(parallel("sleepers.c"), "ordered")
    assert result["rows"][0]["lock_wait"] == close_to(float(output) / 2)


def test_waiting_at_a_barrier_that_is_cancelled(parallel):
    cancelling = {"OMP_CANCELLATION": "true", **PASSIVE}
    output, result = measure(parallel("sleepers.c"), "cancel", env=cancelling)
    assert result["rows"][0]["imbalance"] == close_to(float(output) / 2)


@pytest.mark.parametrize("place", ["barrier", "end"])
def test_a_wait_that_never_ends(parallel, place):
    output, result = measure(parallel("sleepers.c"), f"stuck at {place}")
    (wait,) = [wait for wait in result["rows"][0]["waits"] if wait["kind"] == place]
    assert wait["wait"] == close_to(float(output) / 2)


def test_regions_side_by_side_gain_no_more_than_the_run_takes(parallel):
    """Four threads fork at once, and half of each team has nothing to do."""
    stolen = sonde("record", "-q", "-o", "p", parallel("sleepers.c"), "forkers", env=PASSIVE).stolen
    result = sonde_json("openmp", "p")
    (region,) = result["rows"]
    assert region["potential_gain"] == close_to((result["elapsed"] - result["serial"]) / 2, stolen)


@pytest.mark.parametrize("shape", ["plain", "nested"])
def test_threads_that_sleep_in_a_region_keep_their_callers(parallel, shape):
    record("p", parallel("sleepers.c"), shape, env=PASSIVE)
    rows = functions("p", "--metric", "wall", "--focus", "nap")
    assert "[incomplete stack]" not in rows
    assert rows["main"]["inclusive"] == rows["nap"]["inclusive"] > 0.3


@pytest.mark.parametrize("teams", [1, 2])
def test_teams_on_the_host(build, teams):
    """The first team sleeps, and any other waits for it."""
    program = build("sleepers.c", "-fopenmp", compiler="clang")
    output, result = measure(program, "teams", env={"OMP_NUM_TEAMS": teams, **PASSIVE})
    (league,) = result["rows"]
    assert league["line"] == line_of(PROGRAMS / "sleepers.c", "omp teams")
    assert (league["instances"], league["threads"]) == (2, teams)
    assert league["imbalance"] == close_to(float(output) * (teams - 1) / teams)
    assert result["serial"] <= result["elapsed"] - float(output)


@pytest.mark.parametrize(
    ("flags", "compiler", "cause"),
    [([], "clang", "OMP_TOOL"), (["-l:libgomp.a"], "gcc", "dynamically")],
)
def test_regions_that_cannot_be_timed_are_not_denied(build, flags, compiler, cause):
    program = build("waits.c", "-fopenmp", *flags, "-Wl,--as-needed", compiler=compiler)
    record("p", program, "test_lock", env={"OMP_TOOL": "disabled", **PASSIVE})
    result = sonde("openmp", "p")
    assert "regions ran, but were not timed" in result.stdout
    assert cause in result.stdout + result.stderr


def test_thread_sanitizer_keeps_its_openmp_tool(build):
    program = build("sleepers.c", "-fopenmp", "-fsanitize=thread", compiler="clang")
    archer = {"ARCHER_OPTIONS": "verbose=1", "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}
    if "Archer detected" not in run(program, "plain", env=archer, check=False).stdout:
        pytest.skip("the runtime does not find Archer, or ThreadSanitizer does not work here")
    assert "Archer detected" in measure(program, "plain", env=archer)[0]


def test_fortran(build):
    output, result = measure(build("model.f90", "-fopenmp"))
    assert output.split() == ["80"]
    regions = {row["line"]: row for row in result["rows"]}
    first, second = (line_of(PROGRAMS / "model.f90", mark) for mark in ("! first", "! second"))
    assert {line: row["function"] for line, row in regions.items()} == {
        first: "physics::step",
        second: "physics::step",
    }
    assert [w["instances"] for w in regions[second]["waits"] if w["kind"] == "lock"] == [80]
    table = list(csv.DictReader(io.StringIO(sonde("openmp", "p", "--format", "csv").stdout)))
    assert [row["instances"] for row in table] == ["40", "40"]


def test_stripped_regions_stay_apart(build):
    _, result = measure(build("phases.c", "-fopenmp", "-s", "-lm"))
    assert [(row["instances"], row["line"]) for row in result["rows"]] == [(5, None)] * 2
    regions = {row["region"] for row in sonde_json("report", "p", "--by", "region")["rows"]}
    assert regions == {None, *(row["region"] for row in result["rows"])}


def test_old_compilers_forks_and_a_child_process(build):
    output, result = measure(build("split_fork.c", "-lgomp"))
    assert output.split() == ["2"]
    assert [(row["instances"], row["threads"]) for row in result["rows"]] == [(1, 2)]
    rows = functions("p", "--thread", "1")
    assert rows["main"]["inclusive"] >= rows["spin"]["inclusive"] > 0


def test_plugins_that_bring_their_own_runtimes(build, tmp_path):
    """As Python packages do: each has a copy of libgomp under a name of its own."""
    libgomp = Path(run("gcc", "-print-file-name=libgomp.so.1").stdout.strip())
    plugin = build("plugin.c", "-fopenmp", "-shared", "-fPIC")
    for name in (b"libgomp.aa.1", b"libgomp.bb.1"):
        for source, copy in ((libgomp, name), (plugin, b"plugin" + name)):
            renamed = source.read_bytes().replace(b"libgomp.so.1", name)
            (tmp_path / copy.decode()).write_bytes(renamed)
    shutil.copy(build("plugin.c", "-fopenmp", "-shared", "-fPIC", compiler="clang"), "llvm")
    plugins = ("./pluginlibgomp.aa.1", "./pluginlibgomp.bb.1", "./llvm")
    environment = {"LD_LIBRARY_PATH": tmp_path, **PASSIVE}
    output, result = measure(build("plugin_host.c", "-ldl"), *plugins, env=environment)
    assert output.split() == ["3"] * 3
    assert sum(row["instances"] for row in result["rows"]) == 6


def test_a_program_built_for_gprof_that_loads_its_runtime_later(build):
    host = build("plugin_host.c", "-pg", "-rdynamic", "-ldl")
    output, result = measure(host, build("plugin.c", "-fopenmp", "-shared", "-fPIC"))
    assert output.split() == ["3"]
    assert sum(row["instances"] for row in result["rows"]) == 2


def test_a_library_that_leaves_linking_the_runtime_to_its_user(build):
    code = build("plugin.c", "-fopenmp", "-fPIC", "-c", name="plugin.o")
    run("gcc", "-shared", code, "-o", "libinner.so")
    run(
        "gcc",
        "-shared",
        "-Wl,--no-as-needed",
        Path("libinner.so").resolve(),
        "-lgomp",
        "-o",
        "outer",
    )
    output, result = measure(build("plugin_host.c", "-ldl"), "./outer")
    assert output.split() == ["3"]
    assert sum(row["instances"] for row in result["rows"]) == 2


def test_short_regions_are_all_counted(build):
    _, result = measure(build("short_regions.c", "-fopenmp"), 2000, 1000, 1)
    (region,) = result["rows"]
    assert [wait["instances"] for wait in region["waits"]] == [2000, 2000]
    assert region["potential_gain"] <= region["elapsed"] <= result["elapsed"]


def test_cpp_names(build):
    output, result = measure(build("grid.cpp", "-fopenmp", compiler="clang++"))
    assert output.split() == ["4950"]
    (region,) = result["rows"]
    assert region["function"].startswith("mesh::Grid<long>::sum(")
    assert region["line"] == line_of(PROGRAMS / "grid.cpp", "#pragma omp")


def test_hybrid_run_gives_means_over_ranks(build):
    program = build("hybrid.c", "-fopenmp", compiler="mpicc.openmpi")
    job = record_job("p", "openmpi", 2, program, env=PASSIVE)
    assert "of the time outside MPI." in " ".join(job.stderr.split())
    assert "sonde mpi p" in job.stderr
    own = {int(rank): float(time) for rank, time in map(str.split, job.stdout.splitlines())}
    (region,) = sonde_json("openmp", "p")["rows"]
    assert (region["instances"], region["threads"]) == (8, 2)
    assert region["elapsed"] == close_to((own[0] + own[1]) / 2)
    assert sonde_json("openmp", "p", "--rank", 1)["rows"][0]["elapsed"] == close_to(own[1])


@pytest.mark.parametrize("source", ["hybrid.c", "sleeps_in_mpi.c"])
def test_a_process_that_is_no_rank_stays_out_of_the_ranks_figures(build, source):
    before = build("counted.c", "-fopenmp")
    job = [*mpirun("openmpi", 1), build(source, "-fopenmp", compiler="mpicc.openmpi")]
    script = ["sh", "-c", '"$0" >/dev/null; "$@"', before, *job]
    output = run_job(SONDE, "record", "-q", "-o", "p", *script, env=PASSIVE).stdout
    if source == "hybrid.c":
        (region,) = sonde_json("openmp", "p")["rows"]
        assert region["elapsed"] == close_to(float(output.split()[1]))
        assert "left out" in sonde("openmp", "p").stdout
    else:
        assert sonde_json("openmp", "p")["rows"]
        assert sonde_json("mpi", "p")["openmp_efficiency"] is None


def test_another_tool_keeps_its_place(build):
    program = build("constructs.c", "-fopenmp", compiler="clang")
    tool = build("other_tool.c", "-shared", "-fPIC")
    output, result = measure(program, env={"OMP_TOOL_LIBRARIES": tool, **PASSIVE})
    assert output.split() == ["started", *["4950"] * 10]
    assert any("Another tool" in warning for warning in result["warnings"])


def test_text_and_summary(build):
    summary = sonde("record", "-o", "p", build("phases.c", "-fopenmp", "-lm"), env=PASSIVE).stderr
    assert "OpenMP:" in summary
    assert "sonde openmp p" in summary
    text = sonde("openmp", "p", env={"COLUMNS": 80}).stdout
    assert max(len(line) for line in text.splitlines()) <= 80
    for expected in ("serial", "Threads at work", "skewed", "├ barrier", "└ end", "spin"):
        assert expected in text

    (region,) = sonde_json("openmp", "p", "--top", 1)["rows"]
    longest = max(region["waits"], key=lambda wait: wait["wait"] + wait["overhead"])
    lines = sonde("openmp", "p", "--top", 1).stdout.splitlines()
    waits = [line for line in lines if "├" in line or "└" in line]
    assert len(waits) == (len(region["waits"]) > 1)
    assert all(
        longest["kind"] in line and line.endswith(str(longest["line"] or "")) for line in waits
    )


def test_without_openmp():
    record("p", "true")
    assert "No OpenMP region ran" in sonde("openmp", "p").stdout
    result = sonde_json("openmp", "p")
    assert (result["rows"], result["serial"], result["utilisation"]) == ([], None, None)
