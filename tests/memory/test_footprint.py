"""What every run records: each process's size, and its bytes read and written."""

import re

import pytest

from harness import need, record, run, sonde, sonde_json

MIB = 1 << 20
ENGINES = {"sampled": [], "exact": ["--exact"]}
# The translator's own memory is part of a counted process, and so is the dynamic linker's reading.
ALLOWANCES = {"sampled": (5 * MIB, 0), "exact": (20 * MIB, 8192)}


@pytest.mark.parametrize("engine", ENGINES)
def test_each_image_has_its_own_size_and_bytes(build, engine):
    rows = sonde_json("info", record("p", *ENGINES[engine], build("blocks.c"), "family"))["rows"]
    (successor,) = [row for row in rows if "successor" in row["command"]]
    (child,) = [row for row in rows if row["pid"] == successor["pid"] and row is not successor]
    (parent,) = [row for row in rows if row["pid"] != successor["pid"]]
    own_size, loading = ALLOWANCES[engine]
    for row, size, read, written in [
        (parent, 100 * MIB, 200_000, 1_300_000),
        (child, 100 * MIB, 40_000, 50_000),
        (successor, 0, 0, 6000),
    ]:
        assert size <= row["peak_resident"] < size + own_size
        assert read <= row["bytes_read"] <= read + loading
        assert row["bytes_written"] == written


def test_the_peak_is_the_kernels(build):
    command = [build("blocks.c"), "hold", 60]
    native = 1024 * int(run(need("time"), "-f", "%M", *command).stderr)
    (row,) = sonde_json("info", record("p", *command))["rows"]
    assert row["peak_resident"] == pytest.approx(native, abs=3 * MIB)


def summary_of(*command, **options):
    return " ".join(sonde("record", *command, **options).stderr.split())


def test_the_summary_suggests_memory_only_where_it_would_tell(build):
    program = build("blocks.c")
    assert re.search(r"Memory: 3\d\d MB at the peak.*--memory", summary_of(program, "hold", 300))
    assert "--memory" not in summary_of(program, "kinds")
    assert "at the peak, with sonde's own" in summary_of(program, "hold", 5)
    family = summary_of(program, "family")
    assert re.search(r"Memory: 1\d\d MB at the peak in the largest process", family)
    assert "I/O: 240 kB read and 1.36 MB written." in family


@pytest.mark.parametrize("engine", ENGINES)
def test_bytes_that_may_lack_a_thread_say_so(build, engine):
    summary = summary_of("-o", "p", *ENGINES[engine], build("blocks.c"), "thread-and-child")
    assert "I/O: at least " in summary
    for command in (["memory", "p", "--by", "rank"], ["info", "p"]):
        assert "In a process that had children" in sonde(*command).stdout
        assert any("may lack those of threads" in text for text in sonde_json(*command)["warnings"])
    assert not any("may lack those" in text for text in sonde_json("report", "p")["warnings"])


def test_a_kill_near_the_limit_suggests_memory(build):
    machine = build("small_machine.c", "-shared", "-fPIC")
    env = {"LD_PRELOAD": machine, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    summary = summary_of(build("blocks.c"), "starved", env=env, check=False)
    assert "killed near the memory limit of 150 MB. To see what holds it, record with" in summary


def test_size_over_time(build):
    rows = sonde_json("memory", record("p", build("blocks.c"), "leak"), "--by", "time")["rows"]
    sizes = [row["resident"] for row in rows]
    assert sizes == sorted(sizes)
    assert sizes[8] < 50 * MIB < 72 * MIB < sizes[-1]
