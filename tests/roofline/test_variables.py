"""report --by variable, on programs that sweep over arrays much larger than the first level."""

import csv
import io
import shutil
from pathlib import Path

import pytest

from harness import line_of, record, run, sonde, sonde_json

PROGRAMS = Path(__file__).parent / "programs"
CACHES = ["--D1", "32768,8,64", "--LL", "8388608,16,64"]
# Ten sweeps over 16,384 doubles. A sweep may find a few lines left in the cache, or touch one more.
MISSES = 10 * 16384 * 8 // 64
ARRAYS = ["pressure", "u", "v", "kept", "wind", "rain"]


def rows(profile, *options, by="variable"):
    return sonde_json("report", profile, "--by", by, *options)["rows"]


def reads(profile, *options):
    return {row["variable"]: row for row in reversed(rows(profile, "-m", "D1mr", *options))}


@pytest.fixture(scope="module")
def fortran(build, tmp_path_factory):
    """Its binary is gone, so all names come from the profile."""
    folder = tmp_path_factory.mktemp("fortran")
    program = Path(shutil.copy(build("arrays.f90", "-fno-inline"), folder))
    profile = record(folder / "run", *CACHES, program)
    program.unlink()
    return profile


@pytest.fixture(scope="module")
def cpp(build, tmp_path_factory):
    return record(tmp_path_factory.mktemp("cpp") / "run", *CACHES, build("heap.cpp"))


def test_each_fortran_array_has_its_own_misses(fortran):
    found = reads(fortran)
    for times, name in enumerate(ARRAYS, 1):
        assert found[name]["self"] == pytest.approx(times * MISSES, rel=0.01), name
    (stack,) = [row for row in rows(fortran, "-m", "D1mr") if row["storage"] == "stack"]
    assert stack["self"] == pytest.approx(7 * MISSES, rel=0.01)


def test_variables_have_their_storage_scope_and_line(fortran):
    found, source = reads(fortran), PROGRAMS / "arrays.f90"
    assert [found[name]["storage"] for name in ARRAYS] == 4 * ["static"] + 2 * ["heap"]
    assert [found[name]["scope"] for name in ARRAYS[:3]] == ["fields", "/grid/", "/grid/"]
    assert found["pressure"]["file"] == found["wind"]["file"] == str(source)
    assert found["pressure"]["line"] == line_of(source, ":: pressure")
    assert found["wind"]["line"] - line_of(source, "allocate (wind") in (0, 1)


@pytest.mark.parametrize("metric", ["L1m", "LLm", "D1mw"])
def test_variables_add_up_to_the_total(fortran, metric):
    report = sonde_json("report", fortran, "--by", "variable", "-m", metric)
    assert sum(row["self"] for row in report["rows"]) == report["total"] > 0
    assert not any(row["estimated"] for row in report["rows"])


@pytest.mark.parametrize("key", ["line", "loop"])
def test_it_nests_with_the_code_that_misses(fortran, key):
    reader = line_of(PROGRAMS / "arrays.f90", "the only reader")
    for keys in (f"variable,{key}", f"{key},variable"):
        first = next(row for row in rows(fortran, "-m", "D1mr", by=keys) if row["variable"] == "v")
        assert (first["function"], first["variable_line"] > 0) == ("sweep", True)
        assert reader - (key == "loop") <= first["line"] <= reader
        assert first["self"] == pytest.approx(3 * MISSES, rel=0.01)


def test_text_and_csv_name_the_variables(fortran):
    text = sonde("report", fortran, "--by", "variable,line").stdout
    assert all(name in text for name in ["fields::pressure", "v in /grid/", "[stack]", "(L1m)"])
    table = csv.DictReader(
        io.StringIO(sonde("report", fortran, "-b", "variable", "-f", "csv").stdout)
    )
    assert {row["variable"] for row in table} >= set(ARRAYS)


def test_text_keeps_the_end_of_a_long_name(build):
    profile = record("run", *CACHES, build("nested.f90"))
    assert rows(profile)[0]["variable"] == "chunk%tiles%field%density"
    assert "…field%density in nested" in sonde("report", profile, "--by", "variable").stdout
    narrow = sonde("report", profile, "--by", "variable", "--top", 1, env={"COLUMNS": 50}).stdout
    assert "…field%density  " in narrow and " nested.f90:" in narrow


def test_a_focus_that_splits_an_instruction_is_marked_as_an_estimate(fortran):
    assert all(row["estimated"] for row in rows(fortran, "--focus", "with_local"))
    assert "estimate" in sonde("report", fortran, "-b", "variable", "--focus", "with_local").stdout


def test_flang_s_arrays_are_named_too(build):
    found = reads(record("run", *CACHES, build("arrays.f90", "-O1", compiler="flang-new-19")))
    for times, name in enumerate(ARRAYS, 1):
        if name not in ("u", "v"):
            assert found[name]["self"] == pytest.approx(times * MISSES, rel=0.01), name
    # This version describes no COMMON blocks.
    assert found["/grid/"]["self"] == pytest.approx(5 * MISSES, rel=0.01)


@pytest.mark.parametrize("place", ["compressed", "separate"])
def test_debug_data_that_the_engine_cannot_read_names_them_too(build, place):
    program = shutil.copy(build("arrays.f90", "-fno-inline"), "program")
    if place == "compressed":
        run("objcopy", "--compress-debug-sections", program)
    else:
        run("objcopy", "--only-keep-debug", program, "program.debug")
        run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", program)
    found = reads(record("run", *CACHES, "./program"))
    for times, name in enumerate(ARRAYS[:4], 1):
        # Of an array's 32 pages, the two that it shares with its neighbours have no name.
        assert 0.99 * 30 / 32 <= found[name]["self"] / (times * MISSES) <= 1.01, name


def test_thread_private_arrays_are_named_in_every_thread(build):
    profile = record("run", *CACHES, build("private.f90", "-fopenmp", "-fno-inline"))
    for thread in ("0", "1"):
        found = reads(profile, "--thread", thread)
        for times, name in enumerate(["first", "second"], 1):
            assert found[name]["self"] == pytest.approx(times * MISSES, rel=0.01)
            assert found[name]["storage"] == "static"
            assert found[name]["line"] == line_of(PROGRAMS / "private.f90", "save ::")


def test_a_phase_has_only_its_own_variables(build):
    program = build("arrays.f90", "-fno-inline")
    profile = record("run", "--phase-at", "with_local", *CACHES, program)
    before, after = (reads(profile, "--phase", phase) for phase in ("start", "with_local"))
    assert before["rain"]["self"] == pytest.approx(6 * MISSES, rel=0.01)
    assert "rain" not in after
    assert after[None]["storage"] == "stack"
    assert after[None]["self"] == pytest.approx(7 * MISSES, rel=0.01)


def test_each_way_to_get_memory_is_followed(cpp):
    found = reads(cpp)
    for times, name in enumerate(["vector", "wrapped", "reused", "grown", "aligned", "mapped"], 1):
        copied_by_realloc = 0.1 * (name == "reused")
        expected = (times + copied_by_realloc) * MISSES
        assert found[name]["self"] == pytest.approx(expected, rel=0.02), name
        assert found[name]["storage"] == "heap"
    assert found["vector"]["line"] == line_of(PROGRAMS / "heap.cpp", "vector(LENGTH)")
    assert found["reused"]["line"] == line_of(PROGRAMS / "heap.cpp", "*reused =")


def test_members_are_told_apart_by_their_objects(cpp):
    found = reads(cpp)
    for times, name in enumerate(["model.sea.values", "air.values", "raw"], 1):
        assert found[name]["self"] == pytest.approx(times * MISSES, rel=0.02), name


def test_what_a_helper_allocates_has_its_callers_names_and_lines(build):
    found = reads(record("run", *CACHES, build("helpers.f90", "-fno-inline")))
    texts = {
        "plain": "call get(plain)",
        "sea%values": "call sea%init",
        "air%values": "call air%init",
        "fixed": "fixed(length)",
    }
    for times, (name, text) in enumerate(texts.items(), 1):
        assert found[name]["self"] == pytest.approx(times * MISSES, rel=0.01), name
        assert found[name]["line"] == line_of(PROGRAMS / "helpers.f90", text)


def test_a_wrapper_of_malloc_without_source_is_looked_through(build):
    library = build("own_malloc.c", "-g0", "-shared", "-fPIC", name="libwrapper.so")
    program = build("arrays.f90", "-fno-inline", "-Wl,--no-as-needed", str(library))
    found = reads(record("run", *CACHES, program))
    assert found["rain"]["self"] == pytest.approx(6 * MISSES, rel=0.01)


def test_small_objects_that_alternate_are_told_apart(cpp):
    found = reads(cpp, "--focus", "walk")
    assert found["odd"]["self"] == pytest.approx(MISSES, rel=0.02)
    assert found["even"]["self"] == pytest.approx(2 * MISSES, rel=0.02)


def test_threads_and_children_keep_their_own(cpp):
    assert reads(cpp, "--thread", "1")["aligned"]["self"] == pytest.approx(5 * MISSES, rel=0.01)
    owners = [
        row["process"] for row in rows(cpp, by="process,variable") if row["variable"] == "odd"
    ]
    assert len(owners) == 1


def test_they_survive_checkpoints_a_full_code_cache_and_merging(build, cpp):
    settings = {"SONDE_EXACT_SETTINGS": "checkpoint-ms=5,code-cache=400000"}
    sonde("merge", record("run", *CACHES, build("heap.cpp"), env=settings), "-o", "merged")
    found, expected = reads("merged"), reads(cpp)
    for name in ["vector", "grown", "aligned", "mapped", "even"]:
        assert found[name]["self"] == pytest.approx(expected[name]["self"], rel=0.02), name


def test_diff_pairs_variables_by_name(build, fortran):
    other = record("run", "--D1", "1048576,8,64", *CACHES[2:], build("arrays.f90", "-fno-inline"))
    report = sonde_json("diff", fortran, other, "--by", "variable", "-m", "D1mr")
    row = next(row for row in report["rows"] if row["variable"] == "rain")
    assert row["before"] == pytest.approx(6 * MISSES, rel=0.01)
    assert row["after"] < MISSES / 5


def test_what_is_not_kept_by_variable_is_refused(fortran):
    result = sonde("report", fortran, "--by", "variable", "-m", "D1rate", check=False)
    assert (result.returncode, "only misses" in result.stderr) == (2, True)
    result = sonde("report", record("run", "--exact", "true"), "--by", "variable", check=False)
    assert (result.returncode, "record --cache" in result.stderr) == (1, True)
