"""Code that other profilers get wrong, under the engine whose own folder does not try it."""

import shutil

import pytest

from harness import FIXED_ADDRESS, ROOT, functions, line_of, record, sonde_json
from mpi_harness import record_job, run_job
from transparency.engines import PROFILE, each_engine, recorder


def program_of(area, name):
    return ROOT / "tests" / area / "programs" / name


def callers(function):
    return {row["function"] for row in sonde_json("callers", function, "p")["rows"]}


@pytest.mark.parametrize("shape", ["array", "deep"])
def test_counted_main_includes_everything(build, shape):
    record("p", "--exact", build(program_of("sampler", "shapes.c")), shape, 0.15)
    report = sonde_json("report", "p")
    costs = {row["function"]: row["inclusive"] for row in report["rows"]}
    # Loading takes about 150,000 instructions, whatever the pace of the rest.
    assert costs["innermost"] < costs["main"] > report["total"] - 300_000
    assert max(costs.values()) <= report["total"]


def test_counted_assembly_has_its_caller(build):
    record("p", "--exact", build(program_of("sampler", "shapes.c")), "assembly", 0.02)
    assert callers("starts_early") == callers("jumps_away") == {"call_assembly"}
    assert callers("jumped_to") == {"jumps_away"}
    rows = functions("p")
    assert rows["jumped_to"]["self"] == rows["jumped_to"]["calls"] * (2 + 2 * 300000 + 3)
    assert rows["starts_early"]["self"] == rows["starts_early"]["calls"] * (1 + 2 * 300000 + 1)


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_counted_plugins_at_one_address_each_get_their_own_cost(build, build_id):
    # The two have the same size and differ only in a name and in the length of their loop.
    for name, rounds in (("a", 3), ("b", 5)):
        flags = [f"-DNAME=work_{name}", f"-DROUNDS={rounds}", f"-Wl,--build-id={build_id}"]
        shutil.copy(build("counted_plugin.S", "-shared", FIXED_ADDRESS, *flags), f"{name}.so")
    rows = functions(record("p", "--exact", build(program_of("sampler", "plugins.c"))))
    for name, rounds, loads in (("a", 3, 2), ("b", 5, 1)):
        row = rows[f"work_{name}"]
        assert (row["module"], row["calls"]) == (f"{name}.so", loads)
        assert row["self"] == loads * (1 + 2 * 200 * rounds + 1)


def own_functions(program):
    return {name for name, row in functions("p").items() if row["module"] == program.name}


def test_sampled_clones_have_their_functions_names(build):
    program = build(program_of("symbols", "clones.c"), "-O3")
    record("p", "--rate", 20000, program, 1, 10_000_000)
    assert {"a", "f", "like_fortran_"} <= own_functions(program)
    assert not [name for name in own_functions(program) if "." in name]


def test_sampled_procedures_and_regions_have_their_names(build):
    source = program_of("symbols", "shapes.f90")
    program = build(source, "-fopenmp", "-fno-inline")
    record("p", "--rate", 20000, program, "long", env={"OMP_NUM_THREADS": 1})
    lines = [line_of(source, f"{nth} region") for nth in ("first", "second")]
    regions = {f"physics::step [OpenMP line {line}]" for line in lines}
    assert {"physics::step::inner", "physics::bound", "outside", *regions} <= own_functions(program)


@pytest.mark.parametrize(("implementation", "ranks"), [("openmpi", 2), ("mpich", 1)])
def test_counted_calls_through_all_four_bindings(build, implementation, ranks):
    sources = program_of("mpi", "bindings.f90"), program_of("mpi", "through_c.c")
    program = build(*sources, compiler=f"mpif90.{implementation}")
    result = record_job("p", implementation, ranks, "--exact", program)
    assert result.stdout == f"highest rank {ranks - 1}\n"
    rows = sonde_json("mpi", "p")["rows"]
    assert [row["calls"] for row in rows if row["call"] == "MPI_Allreduce"] == [1000 * ranks] * 4


@each_engine
@pytest.mark.parametrize("implementation", ["openmpi", "mpich"])
def test_mpi_program_without_a_launcher(engine, build, implementation):
    run_job(
        *recorder(engine), build(program_of("mpi", "uneven.c"), compiler=f"mpicc.{implementation}")
    )
    calls = {row["call"]: row["calls"] for row in sonde_json("mpi", PROFILE)["rows"]}
    assert calls["MPI_Barrier"] == 4
    assert sonde_json("info", PROFILE)["finished"]
