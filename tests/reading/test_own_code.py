"""--mine and --focus, on a program whose costs follow from its loop counts."""

import gzip
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

from harness import functions, line_of, record, run, share_tolerance, sonde, sonde_json
from mpi_harness import record_job

PROGRAMS = Path(__file__).parent / "programs"
PASSES = 1_000_000
TENTH = 2 * PASSES
SPACK = "store/linux-zen3/vendor-1.2-abcdefghijklmnopqrstuvwxyz234567"
OWN = {"main", "step_one", "step_two", "called_back"}
FLAGS = ["-O1", "-g", "-Wl,-z,now"]


def line(mark):
    return line_of(PROGRAMS / "client.c", f"/* {mark} */")


def install(root, prefix, *flags, program="my work/client"):
    """Builds the library with its sources under `prefix`, and the program against it."""
    prefix, program = root / prefix, root / program
    for folder in prefix / "include", prefix / "lib", program.parent:
        folder.mkdir(parents=True, exist_ok=True)
    header = f"-I{Path(shutil.copy(PROGRAMS / 'vendor.h', prefix / 'include')).parent}"
    library = prefix / "lib" / "libvendor.so"
    source = shutil.copy(PROGRAMS / "vendor.c", prefix)
    run("gcc", *FLAGS, header, "-shared", "-fPIC", source, "-o", library)
    source = shutil.copy(PROGRAMS / "client.c", program.parent)
    run("gcc", *FLAGS, *flags, header, source, library, "-o", program)
    return program


def count(program, **options):
    return record(program.with_suffix(".sonde"), "--exact", program, PASSES, **options)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return install(tmp_path_factory.mktemp("own"), SPACK)


@pytest.fixture(scope="module")
def counted(client):
    return count(client)


def tenths(amount):
    return approx(amount * TENTH, abs=200)


def own_names(profile, *options):
    return {name for name in functions(profile, "--mine", *options) if name[0] != "["}


def test_libraries_and_headers_are_charged_to_the_calling_line(counted):
    report = sonde_json("report", counted, "--mine", "--by", "line")
    rows = {row["line"]: row for row in report["rows"]}
    for mark, amount, callee in (
        ("the header", 2, "vendor_inlined"),
        ("the first", 3, "vendor_work"),
        ("the second", 4, "vendor_work"),
    ):
        row = rows[line(mark)]
        assert [row["self"], row["charged"], row["charged_for_cost"]] == [tenths(amount)] * 3
        assert row["charged_for"] == callee
    assert rows[line("the callback")]["self"] == tenths(0)
    assert rows[line("the callback")]["inclusive"] == tenths(1)
    whole = sonde_json("report", counted)["total"]
    assert sum(row["self"] for row in report["rows"]) == report["total"] == whole
    text = sonde("report", counted, "--mine", "--by", "line").stdout
    assert re.search(rf"client\.c:{line('the second')} +in vendor_work", text)


def test_trees_and_listings_say_what_they_charge(counted):
    for command in ["tree"], ["annotate", "step_two"]:
        rows = sonde_json(*command, counted, "--mine")["rows"]
        charges = [
            (row["charged_for"], row["charged"])
            for row in rows
            if row["function"] == "step_two" and row["charged"]
        ]
        assert charges == [("vendor_work", tenths(4))]
        assert "in vendor_work" in sonde(*command, counted, "--mine").stdout


def test_asking_about_hidden_code_names_the_remedy(counted):
    refusal = sonde("callers", "vendor_work", counted, "--mine", check=False)
    assert (refusal.returncode, "--focus vendor_work" in refusal.stderr) == (1, True)


def test_calls_are_those_of_own_functions(counted):
    rows = functions(counted, "--mine")
    calls = {name: rows[name]["calls"] for name in OWN}
    assert calls == {"main": 1, "step_one": 1, "step_two": 1, "called_back": 10}
    (caller,) = sonde_json("callers", "called_back", counted, "--mine")["rows"]
    assert (caller["function"], caller["line"]) == ("step_one", line("the callback"))


def test_samples_are_charged_alike(client):
    """The two lines run the same loop in turns, so a change of speed affects both alike."""
    profile = record("sampled", "--rate", 2000, client, PASSES, 100)
    report = sonde_json("report", profile, "--mine", "--by", "line")
    rows = {row["line"]: row for row in report["rows"]}
    first, second = rows[line("the first")], rows[line("the second")]
    both = first["self"] + second["self"]
    samples = sonde_json("info", profile)["samples"] * both / report["total"]
    assert second["self"] / both == approx(4 / 7, abs=share_tolerance(4 / 7, samples))
    assert first["charged_for"] == second["charged_for"] == "vendor_work"
    assert own_names(profile) == OWN


def test_exports_hold_only_own_code(counted):
    stacks = Counter()
    for row in sonde("export", counted, "--mine", "--to", "folded", "-o", "-").stdout.splitlines():
        stack, amount = row.rsplit(" ", 1)
        stacks[stack] += int(amount)
    assert stacks["main;step_one"] == tenths(5)
    assert stacks["main;step_one;called_back"] == tenths(1)
    sonde("export", counted, "--mine", "--to", "callgrind", "-o", "calls")
    assert functions("calls")["step_two"]["self"] == tenths(4)
    sonde("export", counted, "--mine", "--to", "pprof", "-o", "pprof")
    names = gzip.decompress(Path("pprof").read_bytes())
    assert b"step_two" in names
    assert b"vendor_inlined" not in names
    assert b"vendor_work" not in names


def test_callers_and_diff_say_what_a_row_was_charged_for(counted):
    (call,) = sonde_json("callers", "step_two", counted, "--mine")["rows"]
    assert (call["charged"], call["charged_for"]) == (tenths(4), "vendor_work")
    assert re.search(
        r"Self .* in vendor_work", sonde("callees", "step_two", counted, "--mine").stdout
    )
    rows = sonde_json("diff", counted, counted, "--mine", "--by", "line")["rows"]
    (row,) = [row for row in rows if row["line"] == line("the header")]
    assert (row["charged"], row["charged_for"]) == (tenths(2), "vendor_inlined")


def test_info_applies_a_focus_to_its_metrics(counted):
    facts = sonde("info", counted, "--focus", "step_two").stdout
    assert int(re.search(r"Ir +([\d,]+)", facts)[1].replace(",", "")) == tenths(4)


@pytest.fixture(scope="module")
def stand_ins(build, tmp_path_factory):
    profile = tmp_path_factory.mktemp("stand_ins") / "run"
    return record(profile, "--rate", 2000, build("stand_ins.c", "-pthread"))


def test_a_charge_has_the_name_that_the_line_calls(stand_ins):
    rows = sonde_json("report", stand_ins, "--mine", "--by", "line")["rows"]
    charges = {row["line"]: row["charged_for"] for row in rows}
    marks = {"zeroing": "calloc", "unlocking": "pthread_mutex_unlock", "marking": "sonde_phase"}
    for mark, callee in marks.items():
        assert charges[line_of(PROGRAMS / "stand_ins.c", f"the {mark}")] == callee


def test_sonde_itself_is_never_own(stand_ins):
    assert own_names(stand_ins) == {"main", "zero", "take_turn"}
    modules = {row["module"] for row in functions(stand_ins, "--mine-is", "*").values()}
    assert "libc.so.6" in modules
    assert "libsonde-sampler.so" not in modules
    rows = [row for row in functions(stand_ins).values() if row["module"] == "libsonde-sampler.so"]
    assert {row["file"] for row in rows} == {None}


def test_a_trace_holds_only_the_focus(stand_ins):
    trace = sonde("export", stand_ins, "--to", "trace", "--focus", "zero", "-o", "-").stdout
    names = {event["name"] for event in json.loads(trace)["traceEvents"]}
    assert "zero" in names
    assert not names & {"take_turn", "sonde_phase"}


def test_a_constructor_is_charged_under_its_class(build):
    record("run", "--exact", build("filling.cpp"))
    assert re.search(r"(?m) in std::vector +filling$", sonde("report", "run", "--mine").stdout)


def test_fortran_calls_without_a_line_are_found_in_the_source(build):
    record_job("job", "openmpi", 1, build("generic.f90", compiler="mpif90.openmpi"))
    sites = {(row["call"], row["line"]) for row in sonde_json("mpi", "job")["rows"]}
    assert sites == {
        (f"MPI_{call}", line_of(PROGRAMS / "generic.f90", f"! the {mark}"))
        for call, mark in (
            ("Init", "beginning"),
            ("Ibarrier", "first start"),
            ("Waitall", "first wait"),
            ("Ibarrier", "second start"),
            ("Waitall", "second wait"),
            ("Finalize", "end"),
        )
    }
    (call,) = sonde_json("callers", "begin", "job")["rows"]
    assert call["line"] == line_of(PROGRAMS / "generic.f90", "! the inlined")


def test_a_callgrind_file_is_charged_by_an_estimate(counted):
    sonde("export", counted, "--to", "callgrind", "-o", "calls")
    report = sonde_json("report", "calls", "--mine")
    (row,) = [row for row in report["rows"] if row["function"] == "step_two"]
    assert (row["self"], row["estimated"]) == (tenths(4), True)
    assert "--mine shares its cost out" in report["warnings"][0]


@pytest.mark.parametrize(
    ("prefix", "is_package"),
    [
        ("miniforge3/envs/ocean", True),
        ("apps/vendor/4.9.2/gcc-12", True),
        ("my libraries/vendor", False),
    ],
)
def test_packages_are_known_by_their_paths(tmp_path, prefix, is_package):
    names = own_names(count(install(tmp_path, prefix)))
    assert (names == OWN) if is_package else (names >= {"vendor_kernel", "vendor_inlined"})


@pytest.mark.parametrize(("mark", "modules"), [("conda-meta", ""), ("doc", "gcc/12:Vendor/2024a")])
def test_packages_that_only_the_machine_knows_are_saved(tmp_path, mark, modules):
    program = install(tmp_path, "sw/vendor-2024a")
    (tmp_path / "sw/vendor-2024a" / mark).mkdir()
    profile = count(program, env={"LOADEDMODULES": modules})
    shutil.rmtree(tmp_path / "sw")
    sonde("merge", profile, "-o", "merged")
    assert own_names(profile) == own_names("merged") == OWN


def test_a_numbered_folder_that_holds_the_program_is_own(tmp_path):
    program = install(tmp_path, "model/2.1", program="model/2.1/bin/client")
    assert own_names(count(program)) >= OWN | {"vendor_kernel", "vendor_inlined"}


def test_an_installed_program_is_own_with_its_libraries(tmp_path):
    profile = count(install(tmp_path, SPACK, program=f"{SPACK}/bin/client"))
    assert own_names(profile) == OWN | {"vendor_kernel", "vendor_work", "vendor_repeat"}
    assert "installed" in sonde("info", profile).stdout


def test_a_stripped_program_is_own(tmp_path):
    profile = count(install(tmp_path, SPACK, "-s"))
    rows = sonde_json("report", profile, "--mine")["rows"]
    assert [(row["module"], row["self"]) for row in rows[:3]] == [
        ("client", tenths(amount)) for amount in (5, 4, 1)
    ]
    assert rows[1]["charged_for"] == "vendor_work"


def test_info_says_what_is_own(client, counted):
    own = sonde_json("info", counted)["own_code"]
    assert own == {"modules": [str(client)], "files": [f"{client}.c"]}
    assert "Own code client, from client.c in " in " ".join(sonde("info", counted).stdout.split())


def test_mine_is_replaces_the_default(counted):
    library = {"vendor_kernel", "vendor_work", "vendor_repeat"}
    assert (
        own_names(counted, "--mine-is", "libvendor*") & (OWN | library | {"vendor_inlined"})
        == library
    )
    assert own_names(counted, "--mine-is", "my work/") == OWN
    assert own_names(counted, "--mine-is", "*.h", "--mine-is", "client.c") >= OWN | {
        "vendor_inlined"
    }
    rows = functions(counted, "--mine-is", "vendor.c")
    assert rows["vendor_repeat"]["self"] == tenths(1)
    assert rows["[outside own code]"]["self"] >= 2 * TENTH
    refusal = sonde("report", counted, "--mine-is", "*.f90", check=False)
    assert (refusal.returncode, "'*.f90' matches no" in refusal.stderr) == (1, True)


@pytest.mark.parametrize("mine", [[], ["--mine"]])
@pytest.mark.parametrize(
    ("focuses", "amount"),
    [
        ([f"client.c:{line('the first')}"], 3),
        ([f"client.c:{line('the header')}"], 2),
        ([f"client.c:{line('the callback')}-{line('the header')}"], 3),
        (["STEP_*"], 10),
        (["called_back", "step_two"], 5),
        (["vendor_kernel", f"client.c:{line('two')}"], 7),
    ],
)
def test_focus(counted, focuses, amount, mine):
    options = [word for focus in focuses for word in ("--focus", focus)] + mine
    report = sonde_json("report", counted, *options)
    assert sum(row["self"] for row in report["rows"]) == report["total"] == tenths(amount)
    tree = sonde_json("tree", counted, *options)["rows"]
    assert sum(row["inclusive"] for row in tree if row["depth"] == 0) == report["total"]


def test_a_focus_on_a_library_gives_the_own_lines_that_use_it(counted):
    rows = sonde_json("report", counted, "--mine", "--focus", "vendor_kernel", "--by", "line")
    costs = {row["line"]: row["self"] for row in rows["rows"] if row["self"]}
    assert costs == {line("the first"): tenths(3), line("the second"): tenths(4)}


@pytest.mark.parametrize(
    ("focus", "cause"),
    [("client.c:1", "no cost at"), ("other.c:9", "no source file"), ("x*y", "no function")],
)
def test_a_focus_that_matches_nothing(counted, focus, cause):
    assert cause in sonde("report", counted, "--focus", focus, check=False).stderr


def test_text_trees_start_at_the_program_and_show_lines(counted, build):
    rows = sonde("tree", counted, env={"COLUMNS": 60}).stdout.splitlines()[4:]
    assert "%  main " in rows[0]
    assert re.search(rf"step_one .*client\.c:{line('one')}", rows[1])
    assert sonde_json("tree", counted)["rows"][0]["function"] == "_start"
    fortran = record("fortran", "--exact", build("short.f90"))
    assert re.search(r"%  short( |$)", sonde("tree", fortran).stdout.splitlines()[4])


def test_eigen_is_charged_by_its_operation(build):
    if not Path("/usr/include/eigen3").exists():
        pytest.skip("Eigen is not installed; scripts/setup test installs it")
    program = build("product.cpp", "-O1")
    summary = sonde("record", "--exact", program, env={"COLUMNS": 120}).stderr
    number = line_of(PROGRAMS / "product.cpp", "the product")
    text = re.escape("Eigen::VectorXd result = left * right;")
    assert re.search(
        rf"Charged for\n.* product\.cpp:{number} +{text}.* in Eigen::…::product", summary
    )


def test_helper_threads_stay_out_of_wall_time(build):
    record_job("job", "openmpi", 1, build("helped.c", compiler="mpicc.openmpi"))

    def threads(*options):
        rows = sonde_json("report", "job", "--by", "thread", "--metric", "wall", *options)["rows"]
        return {row["thread"] for row in rows}

    assert threads() == {0}
    assert threads("--thread", "0-1") == {0, 1}
    wall = sonde_json("report", "job", "--metric", "wall", "--thread", 0)["total"]
    assert sonde_json("diff", "job", "job", "--metric", "wall")["total"] == wall
    assert "Without MPI's helper threads" in sonde("diff", "job", "job").stdout
