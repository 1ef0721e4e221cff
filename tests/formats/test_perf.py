"""Files that perf recorded, checked against perf report and the program's source."""

import gzip
import re
import shutil
import struct
from collections import Counter
from pathlib import Path

import pytest

from harness import SONDE, command_names, functions, line_of, need, run, sonde, sonde_json

SOURCE = Path(__file__).parent / "programs" / "nested.c"
# All samples fit in perf's ring, so none is lost while perf waits for a processor.
DWARF = ("--call-graph", "dwarf,2048")
OWN = {"main", "middle", "leaf", "in_thread", "in_child", "deep", "read_clock"}
WAYS_TO_LEAF = {"main;middle;leaf", "in_thread;middle;leaf", "main;in_child;middle;leaf"}


@pytest.fixture(autouse=True)
def without_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "cache"))


def perf_record(path, program, *options, cache="--no-buildid-cache"):
    perf = need("perf")
    if run(perf, "stat", "-e", "cpu-clock:u", "true", check=False).returncode:
        pytest.skip("this system allows no perf events")
    usual = ("-q", "--no-bpf-event", cache, "-e", "cpu-clock:u", "-c", 2000000)
    run(perf, "record", *usual, *options, "-o", path, program)
    return Path(path)


@pytest.fixture(scope="module")
def program(build):
    return build("nested.c", "-pthread")


@pytest.fixture(scope="module")
def data(program, tmp_path_factory):
    return perf_record(tmp_path_factory.mktemp("perf") / "perf.data", program, *DWARF)


def perf_periods(path):
    """The periods of each function's own samples, by perf report."""
    flags = ("--stdio", "--no-children", "-g", "none", "-F", "period,sym")
    text = run("perf", "report", "-i", path, *flags).stdout
    periods = Counter()
    for period, name in re.findall(r"^ *(\d+) +\[.\] (\S+)", text, re.M):
        periods[name] += int(period)
    return periods


def stacks(path, *options):
    sonde("export", path, "--to", "folded", "--no-inline", "-o", "stacks.txt", *options)
    lines = Path("stacks.txt").read_text().splitlines()
    Path("stacks.txt").unlink()
    return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines}


def ways_to(path, function, *options):
    """The program's own frames of the stacks that end in it."""
    ends = [stack for stack in stacks(path, *options) if stack.endswith(f";{function}")]
    # The kernel copies nothing of a page that it is just moving.
    ends = set(ends) - {f"[stack cut];{function}"}
    return {";".join(name for name in stack.split(";") if name in OWN) for stack in ends}


def assert_same_as_perf_report(path):
    expected = perf_periods(path)
    report = sonde_json("report", path, "--no-inline")
    found = {row["function"]: round(row["self"] * 1e9) for row in report["rows"]}
    assert (report["metric"], round(report["total"] * 1e9)) == ("cpu", expected.total())
    assert {name: found.get(name, 0) for name in OWN} == {name: expected[name] for name in OWN}


def test_copied_stacks_give_perf_reports_totals_and_the_true_callers(data):
    assert_same_as_perf_report(data)
    assert ways_to(data, "leaf") == WAYS_TO_LEAF
    info = sonde_json("info", data)
    assert (info["engine"], info["metrics"], info["threads"]) == ("perf", ["cpu"], 3)
    assert info["command"].endswith("/nested") and len(info["rows"]) == 2


def test_the_vdso_is_unwound(data):
    def vdso_time(*options):
        rows = sonde_json("report", data, "--by", "module", *options)["rows"]
        return {row["module"]: row["self"] for row in rows}["[vdso]"]

    assert vdso_time("--focus", "read_clock") == vdso_time() > 0


def test_a_stack_deeper_than_the_copy_says_where_it_was_cut(data):
    deepest = max((s for s in stacks(data) if s.endswith(";deep")), key=lambda s: s.count(";"))
    # The copy holds one or two frames of just over 1,000 bytes, and so one more is known.
    assert re.fullmatch(r"\[stack cut\](;deep){2,3}", deepest)
    text = " ".join(sonde("report", data).stdout.split())
    assert "sonde callees '[stack cut]'" in text and "dwarf,65528" in text


def test_frame_pointers_give_the_callers_and_mark_those_they_skip(build):
    program = build("nested.c", "-pthread", "-O1", "-fno-omit-frame-pointer")
    data = perf_record("perf.data", program, "-g")
    assert_same_as_perf_report(data)
    found = stacks(data)
    assert any(stack.endswith(";main" + ";deep" * 21) for stack in found)
    # The leaf sets up no frame, so the kernel's chain goes on with the caller of middle.
    ends = {
        re.search(r"\b(main|in_thread);.*", stack)[0] for stack in found if stack.endswith(";leaf")
    }
    callers = ("main", "in_thread", "main;in_child")
    assert ends == {f"{caller};[skipped frames];leaf" for caller in callers}


@pytest.mark.parametrize("linking", ["-pie", "-static"])
def test_a_chain_is_complete_only_where_its_thread_began(build, linking):
    program = build("sorter.c", "-pthread", "-O0", linking)
    found = stacks(perf_record("perf.data", program, "-g"))
    for function in ("in_main", "in_thread", "compare", "at_the_end"):
        # In its first and last instructions, a function has no frame of its own.
        usual = max((s for s in found if s.endswith(f";{function};work")), key=found.get)
        is_whole = function.startswith("in_") or re.search(r"\b(main|exit);", usual) is not None
        assert usual.startswith("[incomplete stack]") != is_whole, usual


def test_without_stacks_there_are_own_costs_and_a_remedy(program):
    data = perf_record("perf.data", program)
    assert_same_as_perf_report(data)
    assert "--call-graph dwarf" in " ".join(sonde("report", data).stdout.split())


@pytest.mark.parametrize("option", ["-z", "--threads=cpu"])
def test_compressed_files_and_folders(program, option):
    data = perf_record("perf.data", program, *DWARF, option)
    assert_same_as_perf_report(data)
    assert ways_to(data, "leaf") == WAYS_TO_LEAF
    assert "lacks" not in sonde("info", data).stdout


def test_a_file_that_went_through_a_pipe_or_gzip(data):
    expected = functions(data)["leaf"]
    run("sh", "-c", 'perf inject -i "$0" -o - > piped', data)
    Path("perf.data.gz").write_bytes(gzip.compress(data.read_bytes(), 1))
    assert functions("piped")["leaf"] == functions("perf.data.gz")["leaf"] == expected
    direct = run("sh", "-c", 'cat piped | "$0" report /dev/stdin -f csv', SONDE).stdout
    assert direct == sonde("report", "piped", "-f", "csv").stdout


def test_a_file_without_its_end_is_named_and_unwound_where_it_was_made(data):
    contents = data.read_bytes()
    start, size = struct.unpack_from("<QQ", contents, 40)
    Path("killed").write_bytes(contents[:48] + bytes(8) + contents[56 : start + size])
    assert stacks("killed") == stacks(data)


def test_a_stack_that_is_cut_in_main_is_no_cause_for_a_warning(build):
    data = perf_record("perf.data", build("roomy_main.c", "-static"), *DWARF)
    assert "[stack cut];main" in stacks(data)
    assert "[stack cut]" not in sonde("report", data, "-f", "csv").stderr


def test_a_static_program_has_no_search_table_and_is_unwound_all_the_same(build):
    data = perf_record("perf.data", build("nested.c", "-pthread", "-static"), *DWARF)
    assert ways_to(data, "leaf") == WAYS_TO_LEAF


@pytest.mark.parametrize("options", [(), ("--no-buildid",)])
def test_a_rebuilt_program_gives_no_names(build, program, options):
    shutil.copy(program, "model")
    data = perf_record("perf.data", "./model", *DWARF, *options)
    assert "leaf" in functions(data)
    sonde("merge", data, "-o", "kept")
    Path("model").unlink()
    shutil.copy(build("nested.c", "-pthread", "-static"), "model")
    # As after a copy to another machine, the file's age tells nothing.
    if not options:
        data.touch()
    result = sonde("report", data, "-f", "csv")
    assert not OWN & set(functions(data)) and "the file that ran" in result.stderr
    assert ways_to("kept", "leaf") == WAYS_TO_LEAF
    Path("old").mkdir()
    assert ways_to(data, "leaf", "--exe", shutil.copy(program, "old/model")) == WAYS_TO_LEAF


def test_a_removed_program_is_found_in_perfs_cache(program, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.delenv("PERF_BUILDID_DIR")
    shutil.copy(program, "model")
    data = perf_record("perf.data", "./model", *DWARF, cache="-q")
    Path("model").unlink()
    assert ways_to(data, "leaf") == WAYS_TO_LEAF


def test_a_merged_profile_reads_as_the_file(data):
    sonde("merge", data, "-o", "one")
    assert functions("one") == functions(data)
    sonde("merge", data, data, "-o", "two")
    assert functions("two")["leaf"]["self"] == pytest.approx(2 * functions(data)["leaf"]["self"])


def test_lines_threads_and_the_newest_file(data):
    shutil.copy(data, "perf.data")
    rows = sonde_json("report", "--by", "line", "--no-inline", "--focus", "leaf")["rows"]
    assert max(rows, key=lambda row: row["self"])["line"] == line_of(SOURCE, "hot")
    assert ways_to(data, "leaf", "--thread", "1") == {"in_thread;middle;leaf"}


OPERANDS = {"callers": ["leaf"], "callees": ["middle"], "annotate": ["leaf"]}
NOT_READING = {"record", "doctor", "control", "completion", "help"}
ANSWERED = {"report", "tree", "callers", "callees", "annotate", "info", "advise", "diff", "html"}


@pytest.mark.parametrize("kind", ["perf", "folded"])
def test_every_command_answers_or_says_what_is_missing(data, kind):
    if kind == "folded":
        sonde("export", data, "--to", "folded", "-o", data := "stacks.folded")
    for command in set(command_names()) - NOT_READING - {"export", "merge"}:
        twice = [data] if command in ("diff", "scale") else []
        result = sonde(command, *OPERANDS.get(command, []), data, *twice, check=False)
        if command in ANSWERED:
            assert result.returncode == 0, (command, result.stderr)
        else:
            assert result.returncode in (1, 2) and "sonde record" in result.stderr, command


def test_an_export_for_kcachegrind_has_the_same_costs(data):
    sonde("export", data, "--to", "callgrind", "-o", "callgrind.out")
    assert functions("callgrind.out")["leaf"]["self"] == functions(data)["leaf"]["self"]
