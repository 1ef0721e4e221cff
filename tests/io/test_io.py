"""`record --io` against arithmetic and strace."""

import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from harness import line_of, need, record, run, sonde, sonde_json
from mpi_harness import IMPLEMENTATIONS, record_job

PROGRAMS = Path(__file__).parent / "programs"
MIB = 1 << 20


@pytest.fixture(scope="module")
def everything(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("everything")
    return record(folder / "run", "--io", build("files.c"), "all", cwd=folder)


def files_of(profile, *options):
    return {Path(row["path"]).name: row for row in sonde_json("io", profile, *options)["rows"]}


def written_by_line(profile, name):
    rows = sonde_json("io", profile, "--by", "site")["rows"]
    return {row["line"]: row["bytes_written"] for row in rows if Path(row["path"]).name == name}


def values(row, *keys):
    return tuple(row[key] for key in keys)


def test_posix_calls(everything):
    row = files_of(everything)["é raw.bin"]
    assert values(row, "bytes_written", "writes", "size") == (3 * MIB + 130, 5, 3 * MIB + 30)
    assert values(row, "bytes_read", "reads", "opens", "stats") == (5700, 2, 1, 1)
    line = line_of(PROGRAMS / "files.c", "three blocks")
    assert written_by_line(everything, "é raw.bin")[line] == 3 * MIB


def test_included_files_keep_their_own_lines(build):
    rows = sonde_json("io", record("run", "--io", build("included.c")), "--by", "site")["rows"]
    written = {Path(row["file"]).name: row["bytes_written"] for row in rows if row["writes"]}
    assert written == {"first.inc": 1, "second.inc": 2}


def test_streams_count_each_byte_once(everything):
    files = files_of(everything)
    assert values(files["text"], "bytes_written", "bytes_read", "size", "opens") == (
        100000,
        100000,
        100000,
        1,
    )
    assert files["wide"]["bytes_written"] == 4
    assert values(files["unclosed"], "bytes_written", "size") == (13, 13)


def test_steps_are_one_row_that_shows_writing_over(everything):
    row = files_of(everything)["run7_step*.nc"]
    assert values(row, "files", "opens", "bytes_written", "size") == (12, 12, 24 * MIB, 12 * MIB)
    assert (
        "run7_step*.nc got 25.2 MB for a size of 12.6 MB"
        in sonde("io", everything, "-n", "0").stdout
    )


def test_sizes_metrics_and_focus_agree(everything):
    total = sonde_json("io", everything)
    sizes = sonde_json("io", everything, "--by", "size")["rows"]
    assert sum(row["bytes"] for row in sizes) == total["bytes_read"] + total["bytes_written"]
    assert [values(row, "calls", "bytes") for row in sizes if row["from"] == MIB] == [
        (27, 27 * MIB)
    ]
    assert (
        sonde_json("report", everything, "-m", "bytes_written")["total"] == total["bytes_written"]
    )
    assert set(files_of(everything, "--focus", "write_steps")) == {"run7_step*.nc"}


def test_fortran_netcdf_and_hdf5_match_strace(build):
    options = run(need("nf-config"), "--fflags", "--flibs").stdout.split()
    program = build("units.f90", *options)
    run(
        need("strace"),
        "-f",
        "-y",
        "-s0",
        "-e",
        "write,pwrite64,writev,read,pread64",
        "-o",
        "trace",
        program,
    )
    traced = Counter()
    for call, path, result in re.findall(r"(\w+)\(\d+<(.*?)>.* = (\d+)", Path("trace").read_text()):
        name, is_write = Path(path).name, "write" in call
        traced[name, "writes" if is_write else "reads"] += 1
        traced[name, "bytes_written" if is_write else "bytes_read"] += int(result)
    names = ("restart.bin", "classic.nc", "modern.nc")
    for name in names:
        Path(name).unlink()
    files = files_of(record("run", "--io", program))
    for name in names:
        assert files[name]["size"] == Path(name).stat().st_size
        for key in ("reads", "writes", "bytes_read", "bytes_written"):
            assert files[name][key] == traced[name, key], (name, key)
    source = PROGRAMS / "units.f90"
    assert written_by_line("run", "restart.bin")[line_of(source, "the unit")] == 800000
    for mark in ("! fills", "! puts"):
        assert written_by_line("run", "classic.nc")[line_of(source, mark)] > 750000


def test_cpp_streams_lead_to_the_line(build):
    record("run", "--io", build("stream.cpp"))
    assert values(files_of("run")["stream.txt"], "writes", "bytes_written", "opens") == (
        100,
        1000,
        1,
    )
    assert written_by_line("run", "stream.txt")[line_of(PROGRAMS / "stream.cpp", "flushes")] == 1000


@pytest.mark.parametrize("implementation", IMPLEMENTATIONS)
def test_ranks_files_are_grouped_and_mpi_io_is_counted(build, implementation):
    record_job(
        "run", implementation, 2, "--io", build("ranks.c", compiler=f"mpicc.{implementation}")
    )
    files = files_of("run")
    assert values(files["part.*"], "files", "ranks", "bytes_written", "size") == (2, 2, 2000, 2000)
    assert values(files["shared"], "files", "ranks", "bytes_written", "size") == (
        1,
        2,
        2 << 16,
        2 << 16,
    )
    assert written_by_line("run", "shared")[line_of(PROGRAMS / "ranks.c", "shares")] == 2 << 16
    assert files_of("run", "--rank", "1")["part.0001"]["bytes_written"] == 1000


def test_threads_vfork_exec_and_a_kill_lose_nothing(build):
    result = sonde("record", "--io", "-o", "run", build("files.c"), "family", check=False)
    assert result.returncode == -signal.SIGKILL
    files = files_of("run")
    assert values(files["thread*"], "files", "writes", "size") == (2, 1001, 10005)
    assert values(files_of("run", "--thread", 1)["thread*"], "writes", "files") == (500, None)
    assert values(files["inherited"], "writes", "bytes_written", "size") == (2, 120, 120)
    assert [files[name]["bytes_written"] for name in ("parent", "child")] == [7, 0]


def test_a_signal_handler_may_write_in_the_middle_of_a_hook(build):
    logged = int(sonde("record", "--io", "-o", "run", build("files.c"), "signals").stdout)
    files = files_of("run")
    assert (files["deep"]["writes"], files["log"]["writes"]) == (20000, logged)


def test_the_table_is_bounded_and_loses_no_call(build):
    record("run", "--io", build("files.c"), "many")
    rows = sonde_json("io", "run")["rows"]
    assert len(rows) < 1100
    assert sum(row["stats"] for row in rows) == 20000
    assert files_of("run")["result"]["bytes_written"] == 1000


def test_small_pieces_get_advice_and_diff_gates_on_calls(build):
    def findings(profile):
        return [row for row in sonde_json("advise", profile)["rows"] if row["kind"] == "small-io"]

    for size in (8, 65536):
        record(f"run{size}", "--io", build("files.c"), size)
    (finding,) = findings("run8")
    assert finding["line"] == line_of(PROGRAMS / "files.c", "a piece")
    assert "131,072 system calls of 8 B" in finding["evidence"]
    assert findings("run65536") == []
    # The pieces explain the time in the kernel, which is then no finding of its own.
    assert "kernel-time" not in [row["kind"] for row in sonde_json("advise", "run8")["rows"]]
    gate = ("diff", "run65536", "run8", "--fail-over", "10", "--metric")
    assert sonde(*gate, "io_calls", check=False).returncode == 3
    assert sonde(*gate, "bytes_written", check=False).returncode == 0


def test_without_the_option_the_summary_and_the_error_suggest_it(build):
    assert "--io" in sonde("record", "-o", "run", build("files.c"), 2).stderr
    refusal = sonde("io", "run", check=False)
    assert (refusal.returncode, "record --io" in refusal.stderr) == (1, True)
