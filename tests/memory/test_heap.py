"""record --memory and sonde memory, against amounts that are known on paper, and heaptrack."""

import csv
import io
import re
import signal
import sys
from pathlib import Path

import pytest

from harness import BUILD, line_of, need, record, run, sonde, sonde_json
from mpi_harness import IMPLEMENTATIONS, record_job

PROGRAMS = Path(__file__).parent / "programs"
MIB = 1 << 20
AMOUNTS = ["peak", "allocated", "allocations", "temporaries", "unfreed"]
ALLOCATORS = ["libtcmalloc_minimal", "libjemalloc"]


def rows_at(memory, source, mark):
    place = (str(PROGRAMS / source), line_of(PROGRAMS / source, mark))
    return [row for row in memory["rows"] if (row["file"], row["line"]) == place]


def row_at(memory, source, mark):
    (row,) = rows_at(memory, source, mark)
    return row


def amounts_at(memory, source, mark):
    return [row_at(memory, source, mark)[key] for key in AMOUNTS]


def memory_of(*command, **options):
    return sonde_json("memory", record("p", "--memory", *command, **options))


@pytest.fixture(scope="module")
def recorded(build, tmp_path_factory):
    """recorded("kinds") is a profile of that way of blocks.c, made once."""
    folder = tmp_path_factory.mktemp("profiles")

    def profile_of(way):
        path = folder / way
        return path if path.exists() else record(path, "--memory", build("blocks.c"), way)

    return profile_of


def test_each_kind_of_allocation_is_exact(recorded):
    memory = sonde_json("memory", recorded("kinds"))
    expected = {
        "/* before the peak": [0, 20 * MIB, 1, 1, 0],
        "/* touched": [8 * MIB, 8 * MIB, 2, 0, 8 * MIB],
        "/* calloc": [16 * MIB, 16 * MIB, 1, 0, 0],
        "/* outgrown": [0, MIB, 1, 0, 0],
        "/* aligned_alloc": [640, 640, 1, 0, 640],
        "/* memalign": [700, 700, 1, 0, 700],
        "/* realloc": [2 * MIB, 2 * MIB, 1, 0, 2 * MIB],
        "/* posix": [800, 800, 1, 0, 800],
        "/* mapped": [5 * MIB, 6 * MIB, 1, 0, 4 * MIB],
        "/* top": [10 * MIB, 10 * MIB, 1, 1, 0],
    }
    assert {mark: amounts_at(memory, "blocks.c", mark) for mark in expected} == expected
    assert memory["peak_heap"] == 41 * MIB + 2140
    assert memory["peak_error"] == 0


def test_touched_is_told_from_allocated(recorded):
    memory = sonde_json("memory", recorded("kinds"))
    # A block shares a page at each end, which counts as touched.
    for mark, touched in [("/* touched", 8 * MIB), ("/* calloc", 4 * MIB), ("/* mapped", 0)]:
        assert row_at(memory, "blocks.c", mark)["touched"] == pytest.approx(touched, abs=8192)


def test_the_metrics_have_whole_stacks(recorded):
    profile = recorded("kinds")
    callers = sonde_json("callers", "touched", profile, "--metric", "peak")
    assert callers["unit"] == "bytes"
    assert {row["function"]: row["inclusive"] for row in callers["rows"]} == {
        "first_caller": 3 * MIB,
        "second_caller": 5 * MIB,
    }
    memory = sonde_json("memory", profile)
    for metric in AMOUNTS:
        total = sonde_json("tree", profile, "--metric", metric)["total"]
        assert total == sum(row[metric] for row in memory["rows"])
    focused = sonde_json("memory", profile, "--focus", "second_caller")
    assert [row["peak"] for row in focused["rows"]] == [5 * MIB]
    assert focused["peak_resident"] is None
    folded = sonde("export", "--to", "folded", "--metric", "peak", "-o", "-", profile).stdout
    assert f";first_caller;touched {3 * MIB}\n" in folded


def test_text_and_csv_say_the_same(recorded):
    text = sonde("memory", recorded("kinds")).stdout
    assert re.search(r"Heap +43.0 MB at its peak, after .*; [\d.]+ MB of that touched", text)
    assert re.search(r"16.8 MB +4.2\d MB .* sparse +every_kind +blocks.c:\d+", text)
    table = sonde("memory", recorded("kinds"), "-f", "csv", "--metric", "allocated").stdout
    assert next(csv.DictReader(io.StringIO(table)))["allocated"] == str(20 * MIB)


def test_a_loop_of_small_blocks_is_counted_and_makes_no_peak(recorded):
    memory = sonde_json("memory", recorded("churn"))
    assert amounts_at(memory, "blocks.c", "/* churn") == [25, 4_900_000, 200_000, 200_000, 0]


def test_threads_are_counted_and_their_small_blocks_estimated(recorded):
    memory = sonde_json("memory", recorded("threads"))
    assert amounts_at(memory, "blocks.c", "/* churn")[1:] == [9_800_000, 400_000, 400_000, 0]
    small = row_at(memory, "blocks.c", "/* small")
    assert (small["allocations"], small["allocated"]) == (500_000, 50_000_000)
    # Twice the error is six standard errors.
    assert small["peak"] == pytest.approx(50e6, abs=2 * small["peak_error"])
    assert small["unfreed"] == pytest.approx(25e6, abs=2 * small["unfreed_error"])
    assert 0 < small["peak_error"] < 10e6
    one = sonde_json("memory", recorded("threads"), "--thread", 1)
    assert one["allocations"] == 250_000


def test_following_many_blocks_takes_little_memory(build):
    program = build("blocks.c")
    plain = sonde_json("memory", record("plain", program, "many"))
    memory = memory_of(program, "many")
    assert memory["peak_heap"] == pytest.approx(200e6, abs=2 * memory["peak_error"])
    assert memory["peak_resident"] - plain["peak_resident"] < 32e6


def test_a_child_starts_with_an_empty_heap(recorded):
    memory = sonde_json("memory", recorded("family"))
    rows = rows_at(memory, "blocks.c", "/* touched")
    assert {row["variable"]: [row[key] for key in [*AMOUNTS, "summed_peak"]] for row in rows} == {
        "inherited": [100 * MIB, 100 * MIB, 1, 1, 0, 100 * MIB],
        None: [0, 7 * MIB, 1, 0, 7 * MIB, 7 * MIB],
    }


def test_a_kill_right_after_an_allocation_keeps_it(build):
    result = sonde("record", "--memory", "-o", "p", build("blocks.c"), "killed", check=False)
    assert result.returncode == -signal.SIGKILL
    assert row_at(sonde_json("memory", "p"), "blocks.c", "/* fatal")["peak"] == 200 * MIB
    assert f"blocks.c:{line_of(PROGRAMS / 'blocks.c', '/* fatal')} holds 210 MB" in " ".join(
        result.stderr.split()
    )


def test_merging_keeps_everything(recorded):
    sonde("merge", recorded("kinds"), "-o", "merged")
    assert sonde_json("memory", "merged") == sonde_json("memory", recorded("kinds"))


@pytest.mark.parametrize(
    ("library", "how"),
    [
        ("libc.so.6", "linked"),
        *((f"{name}.a", "linked") for name in ALLOCATORS),
        *((f"{name}.so", how) for name in ALLOCATORS for how in ("linked", "preloaded")),
    ],
)
def test_new_is_counted_once_over_each_allocator(build, library, how):
    path = run("gcc", f"-print-file-name={library}").stdout.strip()
    if path == library:
        pytest.skip(f"{library} is not installed; scripts/setup test installs it")
    program = build("objects.cpp", *([path] if how == "linked" else []))
    prefix = ["env", f"LD_PRELOAD={path}"] if how == "preloaded" else []
    result = sonde("record", "-q", "--memory", "-o", "p", *prefix, program)
    assert result.stdout == run(*prefix, program).stdout
    memory = sonde_json("memory", "p")
    vector = row_at(memory, "objects.cpp", "// vector")
    assert (vector["variable"], vector["peak"], vector["unfreed"]) == ("field", 8_000_000, 0)
    assert amounts_at(memory, "objects.cpp", "// aligned")[1:] == [1280, 1, 0, 1280]
    assert amounts_at(memory, "objects.cpp", "// nothrow")[1:] == [300, 1, 0, 300]
    assert amounts_at(memory, "objects.cpp", "// loop")[1:] == [2_000_000, 50_000, 50_000, 0]
    # The rest is the C++ library's reserve for exceptions, and the buffer of stdout.
    assert memory["peak_heap"] < 8_200_000


@pytest.mark.parametrize("flags", ["-shared -fPIC", "-c", "-c -O0", "-c -Os -fcf-protection"])
def test_a_programs_own_allocator_is_seen_through(build, flags):
    name = "own" + flags.replace(" ", "") + (".so" if "shared" in flags else ".o")
    memory = memory_of(
        build("objects.cpp", build("own_malloc.c", *flags.split(), "-fno-builtin", name=name))
    )
    assert amounts_at(memory, "objects.cpp", "// aligned")[1:3] == [1280, 1]
    assert amounts_at(memory, "objects.cpp", "// loop")[1:3] == [2_000_000, 50_000]
    assert row_at(memory, "objects.cpp", "// vector")["peak"] == 8_000_000
    assert memory["peak_heap"] < 11_000_000  # The arena has 64 MiB, and nothing is given back.


def test_each_way_that_a_malloc_can_begin_is_moved_and_keeps_all_registers(build):
    memory = memory_of(build("prologues.c", "-fno-builtin"))
    assert amounts_at(memory, "prologues.c", "/* kept")[1:] == [1000, 1, 0, 1000]
    assert amounts_at(memory, "prologues.c", "/* freed")[1:] == [600, 1, 1, 0]
    assert amounts_at(memory, "prologues.c", "/* aligned")[1:] == [640, 1, 0, 640]


def test_a_malloc_that_jumps_to_its_start_is_left_alone(build):
    memory = memory_of(build("prologues.c", "-fno-builtin", "-DLOOPS", name="loops"))
    assert any("malloc cannot be followed" in warning for warning in memory["warnings"])


def test_each_plug_in_keeps_its_own_new(build):
    plugins = [
        build("own_new.cpp", "-shared", "-fPIC", f"-DMARK={mark}", name=f"new{mark}.so")
        for mark in (1, 2)
    ]
    script = "import ctypes, sys; print([ctypes.CDLL(path).mark() for path in sys.argv[1:]])"
    result = sonde("record", "-q", "--memory", sys.executable, "-c", script, *plugins)
    assert result.stdout == "[1, 2]\n"


def test_a_small_peak_under_much_traffic_is_not_overstated(recorded):
    memory = sonde_json("memory", recorded("traffic"))
    # One run in twenty lies outside the error, a 95% interval. Twice that is four deviations.
    assert memory["peak_heap"] == pytest.approx(4e6, abs=2 * memory["peak_error"])
    assert memory["peak_heap"] == pytest.approx(4e6, rel=0.25)


def test_calls_through_a_library_have_their_error(recorded):
    memory = sonde_json("memory", recorded("copies"))
    rows = [row_at(memory, "blocks.c", mark) for mark in ("/* often", "/* seldom")]
    assert sum(row["allocations"] for row in rows) == 400_000
    for row, truth in zip(rows, (300_000, 100_000), strict=True):
        assert row["allocations"] == pytest.approx(truth, abs=2 * row["allocations_error"])
        assert 0 < row["allocations_error"] < truth / 2
    assert row_at(memory, "blocks.c", "/* churn")["allocations_error"] == 0


def test_a_thread_that_stops_in_a_hook_holds_up_no_other(recorded):
    warnings = sonde_json("memory", recorded("stopped"))["warnings"]
    assert any("--memory ended early" in warning for warning in warnings)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_members_and_wrapped_blocks_have_their_own_names(build, level):
    memory = memory_of(build("members.cpp", level))
    names = sorted((row["peak"] / MIB, row["variable"]) for row in memory["rows"])
    assert [name for name in names if name[0] >= 1] == [
        (2, "unlisted"),
        (3, "listed"),
        (4, "first"),
        (5, "second"),
        (6, "own"),
        (8, "wind"),
        (9, "rain"),
        (2 * 7, "inner"),  # No initializer names either object.
    ]
    assert len(rows_at(memory, "members.cpp", "// wrapper")) == 2


def test_a_member_whose_class_is_not_at_hand_has_no_sure_name():
    Path("a.h").write_text("struct A { A(); char *listed; };\n")
    Path("a.cpp").write_text(
        '#include "a.h"\nA::A() : listed(new char[5000]) {}\nint main() { A a; }'
    )
    run(need("g++"), "-g", "a.cpp")
    record("p", "--memory", "./a.out")

    def name():
        return next(row for row in sonde_json("memory", "p")["rows"] if row["peak"] == 5000)[
            "variable"
        ]

    assert name() == "listed"
    Path("a.h").unlink()
    assert name() == "listed or another member"


def test_fortran(build):
    memory = memory_of(build("arrays.f90", "-fno-inline"))
    both = {row["variable"]: row["peak"] for row in rows_at(memory, "arrays.f90", "! both")}
    assert both == {"small": 8000, "big": 16_000_000}
    assert amounts_at(memory, "arrays.f90", "! packed")[1:] == [240_000_000, 3000, 3000, 0]
    assert amounts_at(memory, "arrays.f90", "! automatic")[1:] == [24_000_000, 3000, 3000, 0]
    arrays = [(each["variable"], each["size"]) for each in memory["static_arrays"]]
    assert arrays == [("pressure", 2_000_000), ("grid", 800_000)]
    assert 2_800_000 <= memory["static"] < 2_810_000
    assert sonde_json("memory", "p", "--by", "static")["rows"] == memory["static_arrays"]


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_the_peak_is_of_the_largest_rank(build, implementation):
    program = build("ranks.c", compiler=f"mpicc.{implementation}")
    summary = record_job("p", implementation, 2, "--memory", program).stderr
    memory = sonde_json("memory", "p")
    field = row_at(memory, "ranks.c", "/* field")
    assert (memory["peak_rank"], field["peak"], field["allocated"]) == (1, 90e6, 120e6)
    assert row_at(sonde_json("memory", "p", "--rank", 0), "ranks.c", "/* field")["peak"] == 30e6
    ranks = sonde_json("memory", "p", "--by", "rank")["rows"]
    assert [row["rank"] for row in ranks] == [1, 0]
    assert ranks[0]["peak_resident"] - ranks[1]["peak_resident"] == pytest.approx(60e6, abs=5e6)
    assert re.search(r"Memory: +[\d.]+ MB at the peak in rank 1, mean [\d.]+ MB", summary)


def test_diff_gates_on_the_peak(build):
    for name, size in [("old", 10), ("new", 11)]:
        record(name, "--memory", build("blocks.c"), "hold", size)
    gate = ["diff", "old", "new", "--metric", "peak", "--fail-over"]
    assert [sonde(*gate, percent, check=False).returncode for percent in (9, 11)] == [3, 0]
    change = sonde_json(*gate[:-1])
    assert (change["total_before"], change["total_after"]) == (10 * MIB, 11 * MIB)


def test_only_a_leak_is_called_growth(recorded):
    def growing(way):
        rows = sonde_json("advise", recorded(way))["rows"]
        return [row["line"] for row in rows if row["kind"] == "memory-growth"]

    assert growing("leak") == [line_of(PROGRAMS / "blocks.c", "/* each step")]
    assert growing("steady") == []
    heap = [row["heap"] for row in sonde_json("memory", recorded("leak"), "--by", "time")["rows"]]
    assert heap == sorted(heap)
    assert heap[-1] == 72 * MIB


def test_advice_gives_bytes(build):
    record("p", "--memory", "--rate", 5000, build("arrays.f90", "-fno-inline"))
    rows = sonde_json("advise", "p")["rows"]
    (finding,) = [row for row in rows if row["kind"] == "array-temporary"]
    assert "240 MB in 3,000 calls" in finding["evidence"]


def test_what_cannot_be_done_is_refused_by_name(recorded, build):
    refusals = {
        "--memory": ["record", "--memory", "--exact", build("blocks.c")],
        "--phase": ["memory", recorded("kinds"), "--phase", "start"],
        "--from": ["tree", recorded("kinds"), "--metric", "peak", "--from", 0.001],
        "--focus": ["memory", recorded("kinds"), "--by", "time", "--focus", "main"],
        "sonde record --memory": ["tree", record("plain", build("blocks.c")), "--metric", "peak"],
    }
    for name, command in refusals.items():
        result = sonde(*command, check=False)
        assert result.returncode != 0
        assert name in result.stderr


def test_heaptrack_agrees(build):
    program = build("arrays.f90", "-fno-inline")
    run(need("heaptrack"), "-o", "theirs", program)
    (theirs,) = Path().glob("theirs*")
    printed = run(need("heaptrack_print"), theirs).stdout
    calls = int(re.search(r"^calls to allocation functions: (\d+)", printed, re.M)[1])
    peak = float(re.search(r"^peak heap memory consumption: ([\d.]+)M", printed, re.M)[1])
    memory = memory_of(program)
    assert memory["allocations"] == pytest.approx(calls, rel=0.001)
    assert memory["peak_heap"] == pytest.approx(peak * 1e6, rel=0.02)


@pytest.mark.parametrize("option", ["sampler", "memory", "io", "locks"])
def test_no_hook_reaches_its_variables_by_a_call_that_can_allocate(option):
    imports = run("nm", "-Du", BUILD / "lib" / "sonde" / f"libsonde-{option}.so").stdout
    assert "_r_debug" in imports
    assert "__tls_get_addr" not in imports


def test_without_the_option_no_hook_is_loaded():
    assert "libsonde-memory" not in sonde("record", "-q", "cat", "/proc/self/maps").stdout
    assert (
        "libsonde-memory"
        in sonde("record", "-q", "--memory", "env", "-i", "cat", "/proc/self/maps").stdout
    )
