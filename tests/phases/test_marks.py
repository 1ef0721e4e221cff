"""Every way to begin a phase, under both engines, and --duration."""

import shutil
from pathlib import Path

import pytest

from harness import (
    ROOT,
    SONDE,
    functions,
    record,
    run,
    seconds_beside_work,
    sonde,
    sonde_json,
    wall_samples,
)
from mpi_harness import IMPLEMENTATIONS, mpirun, run_job, script
from phases.phasing import ENGINES, phases, ran, recorded, total

PROGRAMS = Path(__file__).parent / "programs"
OUTPUT = "<b>öutput</b>"


@pytest.fixture(params=ENGINES.values(), ids=ENGINES)
def engine(request):
    return request.param


def test_each_phase_has_its_own_code_and_all_add_up(build, engine):
    profile, _ = recorded(*engine, build("marked.c", "-pthread"), "steps")
    rows = phases(profile)
    assert {name: row["entries"] for name, row in rows.items()} == {
        "start": 1,
        "asleep": 1,
        "solve": 100,
        OUTPUT: 100,
        "threaded": 1,
    }
    assert sum(row["self"] for row in rows.values()) == pytest.approx(total(profile), rel=1e-9)
    elapsed = sonde_json("info", profile)["elapsed"]
    assert sum(row["elapsed"] for row in rows.values()) == pytest.approx(elapsed, rel=1e-3)
    own = {"start": "set_up", "solve": "solve", OUTPUT: "write_out", "threaded": "in_thread"}
    for name, function in own.items():
        assert set(ran(profile, "--phase", name)) & set(own.values()) == {function}
        assert total(profile, "--phase", name) == pytest.approx(rows[name]["self"], rel=1e-6)
    both = total(profile, "--phase", "s*", "--phase", "threaded")
    assert both == pytest.approx(sum(rows[name]["self"] for name in own if name != OUTPUT))


def test_sampled_phases_have_the_time_that_the_program_spent(build):
    profile, result = recorded(build("marked.c", "-pthread"), "steps")
    rows = phases(profile)
    for name, seconds in {"start": 0.15, "solve": 0.3, OUTPUT: 0.1, "threaded": 0.1}.items():
        assert rows[name]["self"] == pytest.approx(seconds, abs=2.5 * rows[name]["self_error"])
    slept = float(result.stdout)
    assert slept <= rows["asleep"]["elapsed"] < slept + 0.1
    # Only kernel time, and the sleep after the watcher's last look, can be in another phase.
    slack = 0.01 + seconds_beside_work(profile) + result.stolen
    wall = phases(profile, "--metric", "wall", "--thread", 0)
    for name in ("asleep", "threaded"):
        elapsed = wall[name]["elapsed"]
        gap = elapsed / wall_samples(profile, "--thread", 0, "--phase", name)
        assert wall[name]["self"] == pytest.approx(elapsed, abs=gap + slack)
    assert "usleep" not in ran(profile, "--metric", "wall", "--phase", "solve")


@pytest.mark.parametrize("settings", ["", "checkpoint-ms=1,hot=16"])
def test_counted_phases_are_exact(build, settings):
    program = build("marked.c", "-pthread", "-static")
    env = {"SONDE_EXACT_SETTINGS": settings}
    record("p", "--exact", program, "counted", env=env)
    sonde("merge", "p", "-o", "merged")
    # A pass is two instructions, and the return one.
    expected = {"short": (50, 1000), "long": (50, 100000), "threaded": (1, 7000)}
    for profile in ("p", "merged"):
        for name, (calls, passes) in expected.items():
            row = functions(profile, "--phase", name)["count_down"]
            assert (row["calls"], row["self"]) == (calls, calls * (2 * passes + 1))


def test_a_marked_program_runs_without_sonde(build):
    for compiler, language in (("gcc", "-std=gnu99"), ("clang-19", "-std=c11")):
        program = build("marked.c", "-pthread", language, "-D_DEFAULT_SOURCE", compiler=compiler)
        assert run(program, "names").stderr == ""
    Path("a.cpp").write_text('#include <sonde.h>\nint main() { sonde_phase("x"); }\n')
    run("g++", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{ROOT}/include", "a.cpp", "-no-pie")
    assert set(phases(record("p", "./a.out"))) == {"start", "x"}


def test_a_child_inherits_the_phase_and_a_kill_loses_none(build):
    profile, _ = recorded(build("marked.c", "-pthread"), "children", check=False)
    assert ran(profile, "--phase", "forked")["in_thread"] == pytest.approx(0.1, rel=0.3)
    assert phases(profile)["killed"]["elapsed"] >= 0.2
    assert total(profile, "--phase", "killed", "--metric", "wall") > 0.1


def test_names_past_the_limit_share_a_phase(build, engine):
    rows = phases(record("p", *engine, build("marked.c", "-pthread"), "names"))
    assert len(rows) == 1024
    assert rows["[other phases]"]["entries"] == 2000 - 1022


def test_phases_begin_at_functions_inlined_copies_and_plugins(build, engine):
    plugin = build("plugin.c", "-shared", "-fPIC")
    wanted = ["--phase-at", "step", "--phase-at", "finish", "--phase-at", "plug_in"]
    line = f"{build('unmarked.c')} {plugin}"
    result = sonde("record", "-q", "-o", "p", *engine, *wanted, "--phase-at=no", "sh", "-c", line)
    assert "--phase-at no began no phase" in result.stderr
    assert set(phases("p")) == {"start", "step", "finish", "plug_in"}
    own = {"read_input", "dynamics", "physics", "plug_in"}
    assert set(ran("p", "--phase", "start")) & own == {"read_input"}
    assert set(ran("p", "--phase", "step")) & own == {"dynamics", "physics"}
    assert set(ran("p", "--phase", "plug_in")) & own == {"plug_in"}
    if engine:
        assert functions("p", "--phase", "step")["step"]["calls"] == 40
        assert not {"step", "finish"} & set(ran("p", "--phase", "start"))
        assert ran("p", "--phase", "finish")["finish"] == ran("p")["finish"]


def test_a_misspelt_function_is_refused_before_the_run(build):
    program = build("plugin.c", "-Dplug_in=main")
    result = sonde("record", "-o", "p", "--phase-at", "stepp", program, check=False)
    assert (result.returncode, Path("p").exists()) == (125, False)
    assert "'stepp'" in result.stderr


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_mpi_pcontrol_and_the_fortran_module(build, implementation):
    # The module must be compiled first.
    program = build(
        ROOT / "include" / "sonde.f90", PROGRAMS / "model.f90", compiler=f"mpif90.{implementation}"
    )
    engine = ENGINES["exact" if implementation == "mpich" else "sampled"]
    result = run_job(SONDE, "record", "-o", "p", *engine, *mpirun(implementation, 2), program)
    rows = phases("p")
    assert {name: row["entries"] for name, row in rows.items()} == dict.fromkeys(
        ["start", "level 0", "level 1", "output"], 1
    )
    assert "dynamics::spin" not in ran("p", "--phase", "level 0", "--rank", 1)
    assert "model::read_input" in ran("p", "--phase", "level 0", "--rank", 0)
    first, second = (ran("p", "--phase", "level 1", "--rank", rank) for rank in (0, 1))
    assert "model::read_input" not in first
    assert "dynamics::spin" in first and "dynamics::spin" in second
    if engine:
        assert first["dynamics::spin"] == second["dynamics::spin"]
    else:
        assert "--phase 'level 1'" in " ".join(result.stderr.split())
        barriers = sonde_json("mpi", "p", "--phase", "level 1")["rows"]
        assert [(row["call"], row["calls"]) for row in barriers] == [("MPI_Barrier", 20)]


def test_kokkos_regions_nest(build, engine):
    if not Path("/usr/include/trilinos/Kokkos_Core.hpp").exists():
        pytest.skip("Kokkos is not installed; scripts/setup test installs it")
    program = build("regions.cpp", "-ltrilinos_kokkoscore")
    result = sonde("record", "-q", "-o", "p", *engine, program)
    assert (result.stdout, result.stderr) == (run(program).stdout, run(program).stderr)
    own = {"before()", "inside()", "after()"}
    assert set(ran("p", "--phase", "outer")) & own == {"before()", "after()"}
    assert set(ran("p", "--phase", "an inner*")) & own == {"inside()"}
    assert phases("p")["outer"]["entries"] == 1


def test_a_static_kokkos_takes_the_sampler_as_its_tool(build):
    assert "inside" in ran(record("p", build("static_kokkos.c")), "--phase", "region")
    shell = shutil.which("dash") or "sh"
    assert sonde("record", "-q", shell, "-c", "echo $KOKKOS_TOOLS_LIBS").stdout == "\n"


def test_duration_stops_the_recording_but_not_the_program(build, engine):
    line = f"{build('unmarked.c')}; exit 7"
    result = sonde(
        "record", "-q", "-o", "p", *engine, "--duration=.24", "sh", "-c", line, check=False
    )
    assert (result.returncode, len(result.stdout.split())) == (7, 3)
    assert not {"dynamics", "physics"} & set(ran("p"))
    assert not any("cut short" in text for text in sonde_json("report", "p")["warnings"])
    assert engine or sonde_json("info", "p")["elapsed"] <= 0.241


def test_time_counts_from_the_first_rank_however_long_the_launcher_waits():
    Path("queue").mkdir()
    launcher = script("queue/mpirun", "sleep 0.6", f'exec {mpirun("mpich", 1)[0]} "$@"')
    run_job(SONDE, "record", "-q", "-o", "p", "--duration", 0.5, launcher, "-np", 2, "sleep", 0.7)
    assert 0.1 < sonde_json("info", "p")["elapsed"] <= 0.5
    assert sonde_json("report", "p", "--by", "time")["rows"][-1]["to"] == pytest.approx(
        0.5, abs=0.01
    )
    assert not list(Path("p").glob(".*"))


def test_duration_cuts_a_sleep_short():
    record("p", "--duration", 0.4, "sleep", 0.8)
    elapsed = sonde_json("info", "p")["elapsed"]
    assert 0.2 < elapsed <= 0.4
    assert total("p", "--metric", "wall") == pytest.approx(elapsed, abs=0.005)


def test_a_duration_that_ends_too_soon_is_named_as_the_cause():
    assert "--duration was over before" in sonde("record", "--duration=1e-6", "true").stderr
