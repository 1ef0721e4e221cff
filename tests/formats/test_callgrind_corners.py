"""The corners of the Callgrind format and other producers' habits, on files written by hand."""

import gzip
from pathlib import Path

import pytest

from harness import SAMPLES, SONDE, functions, run, sonde, sonde_json

WHOLE = """# callgrind format
version: 1
creator: callgrind-3.19.0
pid: 7
cmd:  ./model
part: 1
positions: instr line
events: Ir Dr
summary: 1234 5

ob=(1) /bin/model
fl=(1) /src/größe.c
fn=(1) main
0x100 3 1000 5
cfn=(2) solve
calls=2 +16 +7
* * 234
fn=(2)
0x110 10 200
+2 +1 34

totals: 1234 5
"""


def write(text, name="profile"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def rows(text, by, *keys):
    report = sonde_json("report", write(text), "--by", by)
    assert report["warnings"] == []
    return {tuple(row[key] for key in keys): row["self"] for row in report["rows"] if row["self"]}


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("instr-cache-jumps", 192717159265),
        ("empty-part", 0),
        ("python-producer", 1482191),
        ("version-0.10", 95507934985),
        ("beyond-32-bits", 9600070538),
        ("call-target-reset", 40),
    ],
)
def test_public_files_keep_their_totals_through_an_export(name, total):
    path = SAMPLES / f"{name}.callgrind"
    if not path.exists():
        pytest.skip("the public Callgrind files are not at hand")
    report = sonde_json("report", path)
    assert report["total"] == sum(row["self"] for row in report["rows"]) == total
    assert all((row["inclusive"] or 0) <= total for row in report["rows"])
    sonde("export", path, "--to", "callgrind", "-o", "again")
    for row in sonde_json("diff", path, "again")["rows"]:
        assert (row["after"], row["calls_after"]) == (row["before"], row["calls_before"])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: b"\n\n" + text.replace(b"\n", b"\n\n"),
        lambda text: text.replace(b"\n", b" \t\n"),
        lambda text: text.replace(b"3 1000 5", b"3\t1000  5"),
        lambda text: text.rstrip(),
        gzip.compress,
    ],
    ids=["crlf", "bom", "blank lines", "trailing blanks", "tabs", "no last line end", "gzip"],
)
def test_files_as_users_have_them(spoil):
    clean = sonde_json("report", write(WHOLE), "--by", "line")
    assert clean["total"] == 1234
    assert (
        sonde_json("report", write(spoil(WHOLE.encode()), "mein lauf é"), "--by", "line") == clean
    )


def test_a_pipe_will_do():
    assert '"total": 1234' in run(SONDE, "report", "/dev/stdin", "-f", "json", input=WHOLE).stdout


def test_the_target_of_a_call_holds_for_one_call_and_then_follows_inlined_code():
    text = """events: Ir
ob=a.out
fl=a.c
fn=main
1 1
cob=libb.so
cfi=b.c
cfn=f
calls=1 1
1 10
cfn=f
calls=2 1
1 20
fi=inline.h
cfn=f
calls=4 1
7 40
fn=f
1 20
fl=inline.h
fn=f
1 40
ob=libb.so
fl=b.c
fn=f
1 10
"""
    found = sonde_json("report", write(text))["rows"]
    assert {(row["module"], row["file"]): (row["calls"], row["self"]) for row in found[:3]} == {
        ("libb.so", "b.c"): (1, 10),
        ("a.out", "a.c"): (2, 20),
        ("a.out", "inline.h"): (4, 40),
    }


def test_positions_are_relative_by_column_and_targets_do_not_move_them():
    text = """positions: instr bb line
events: Ir
fl=a.c
fn=f
0x10 0x10 20 1
jcnd=1/2 +8 * +50
* * *
+2 * +1 2
jump=3 -2 * -1
cfn=f
calls=1 +9 * +30
* * * 9
-1 * -11 4
0x20+4 * 30-32 8
* * 10 16
"""
    assert rows(text, "line", "line") == {(20,): 1, (21,): 2, (10,): 20, (30,): 8}


def test_callgrind_alone_keeps_its_base_across_a_call_at_another_line():
    body = "events: Ir\nfl=a.c\nfn=f\n10 1\ncfn=f\ncalls=1 10\n+5 1\n+1 2\ntotals: 3\n"
    assert rows("creator: callgrind-3.19.0\n" + body, "line", "line") == {(10,): 1, (11,): 2}
    assert rows(body, "line", "line") == {(10,): 1, (16,): 2}


def test_any_key_may_define_a_name_and_do_so_twice():
    text = """events: Ir
fl=(1) a.c
fn=(1) (anonymous namespace)::f
jfi=(2) b.c
jfn=(2) (below main)
jump=1 5
1
1 1
fl=(2)
fn=(2)
1 2
fl=(1) a.c
fn=(1) (anonymous namespace)::f
1 4
"""
    assert rows(text, "function", "function", "file") == {
        ("(anonymous namespace)::f", "a.c"): 5,
        ("(below main)", "b.c"): 2,
    }


def test_contexts_clones_and_symbols_become_the_names_that_sonde_uses():
    text = """creator: callgrind-3.19.0
events: Ir
fn=__physics_MOD_step
0 1
cfn=__physics_MOD_step.cold
calls=7 0
0 2
fn=__physics_MOD_step.cold
0 2
fn=__physics_MOD_step'2'main
0 4
fn=qsort@@GLIBC_2.2.5
cfn=__physics_MOD_step
calls=1 0
0 7
totals: 7
"""
    step = functions(write(text))["physics::step"]
    assert (step["self"], step["inclusive"], step["calls"]) == (7, 7, 1)
    assert (step["file"], step["module"]) == (None, None)
    assert functions("profile").keys() == {"physics::step", "qsort"}


def test_parts_and_threads_in_one_file_share_their_names():
    text = """creator: callgrind-3.19.0
pid: 5
part: 1
thread: 1
events: Ir
totals: 0
part: 1
thread: 2
events: Ir
fn=(1) f
0 2
totals: 2
part: 2
thread: 2
events: Ir
fn=(1)
0 4
totals: 4
"""
    assert rows(text, "process,thread,part,function", "process", "thread", "part", "function") == {
        (5, 1, 1, "f"): 2,
        (5, 1, 2, "f"): 4,
    }


def test_ranks_come_from_names_that_count_from_zero():
    Path("job").mkdir()
    for rank in range(3):
        text = f"pid: 9\nevents: Ir\nfn=f\n0 {10**rank}\n"
        write(text, f"job/callgrind.out.4711.{rank:03}")
    write("", "job/callgrind.out.4711")
    write("a log", "job/slurm.out")
    report = sonde_json("report", "job", "--by", "rank")
    assert {row["rank"]: row["self"] for row in report["rows"]} == {0: 1, 1: 10, 2: 100}
    some = sonde_json("report", *sorted(Path("job").glob("*.00[12]")), "--by", "rank")
    assert [(row["rank"], row["self"]) for row in some["rows"]] == [(None, 110)]


def test_derived_events_and_odd_event_names():
    text = """event: Total = 2 A + cpu(ms) : A long name
event: Twice = 2 * Total
event: A : Only a long name
events: A cpu(ms)
fn=f
0 10 1
0 . 2
"""
    totals = {
        metric: sonde_json("report", write(text), "-m", metric)["total"]
        for metric in ("A", "cpu(ms)", "Total", "Twice")
    }
    assert totals == {"A": 10, "cpu(ms)": 3, "Total": 23, "Twice": 46}


def test_xdebug_and_pprof():
    xdebug = """version: 1
creator: xdebug 3.1.0 (PHP 8.1)
cmd: index.php
part: 1
positions: line
events: Time_(10ns) Memory_(bytes)
fl=(1) php:internal
fn=(1) php::strlen
4 30 0
fl=(2) index.php
fn=(2) {main}
1 70 8
cfl=(1)
cfn=(1)
calls=1 0 0
4 30 0
summary: 105 8
"""
    found = functions(write(xdebug))
    assert (found["{main}"]["inclusive"], found["php::strlen"]["calls"]) == (100, 1)
    found = functions(write("events: cpu(ms)\nfn=a\n1 10\ncfn=b\ncalls=0 2\n* 90\nfn=b\n2 90\n"))
    assert (found["a"]["self"], found["a"]["inclusive"], found["b"]["calls"]) == (10, 100, None)


def test_a_command_with_line_ends():
    text = WHOLE.replace("./model\n", "python -c a=1\n2 + 2\nfn=x\n")
    assert rows(text, "function", "function") == {("main",): 1000, ("solve",): 234}


def test_a_file_cut_anywhere_gives_only_whole_lines_and_a_warning():
    data = WHOLE.encode()
    for size in range(data.index(b"ob="), data.index(b"totals: 1234 5") + 8, 3):
        report = sonde_json("report", write(data[:size]))
        lines = (b"1000 5\n", 1000), (b"10 200\n", 200), (b"+1 34\n", 34)
        assert report["total"] == sum(cost for line, cost in lines if line in data[:size])
        assert len(report["warnings"]) == 1
    assert "truncated" in sonde("report", write(gzip.compress(data)[:-12])).stdout


@pytest.mark.parametrize(
    ("good", "bad", "complaint"),
    [
        ("0x110 10 200", "0x110 10 2x0", "line 19: a cost must be a whole number"),
        ("0x110 10 200", "0x110 10 1 2 3", "line 19: there are more costs than events"),
        ("0x110 10 200", "0x110 10 -200", "line 19: a cost is negative"),
        ("0x110 10 200", "0x110 10 " + "9" * 20, "line 19: a cost must be a whole number"),
        ("0x110 10 200", "0x110 10 2\0", "line 19: it holds a zero byte"),
        ("0x110 10 200", "0x11g 10 200", "line 19: a position must be"),
        ("fn=(2)\n", "fn=(9)\n", "line 18: no earlier line gives (9) a name"),
        ("* * 234\n", "", 'line 17: a cost line must follow "calls="'),
        ("cfn=(2) solve", "what=else", 'line 15: "what=" is no key'),
        ("version: 1", "version: 2", "line 2: only versions 0 and 1"),
        ("Ir Dr", " ".join(f"e{event}" for event in range(49)), "line 8: there are more events"),
        ("fn=(1) main", "fn=" + "x" * (17 << 20), "line 13: the line is longer than the limit"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_malformed_file_names_its_line(good, bad, complaint):
    result = sonde("report", write(WHOLE.replace(good, bad)), check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert complaint in result.stderr


def test_a_sum_of_files_cannot_overflow():
    write(f"events: Ir\nfn=f\n0 {2**62}\n")
    assert sonde_json("report", "profile")["total"] == 2**62
    assert "2^63" in sonde("report", "profile", "profile", check=False).stderr


def test_a_sum_of_calls_cannot_overflow():
    write("events: Ir\nfn=f\n0 1\n" + f"cfn=g\ncalls={2**62} 0\n0 1\n" * 2)
    assert "line 8" in (complaint := sonde("report", "profile", check=False).stderr)
    assert "2^63" in complaint


def test_doubtful_sums_are_flagged():
    (warning,) = sonde_json("report", write(WHOLE.replace("+1 34", "+1 35")))["warnings"]
    assert "1234 Ir" in warning and "1235" in warning
    both = sonde_json("report", write(WHOLE), write("events: Ir\nfn=f\n0 6\n", "other"))
    assert both["total"] == 1240
    assert "Dr" in both["warnings"][0]


@pytest.mark.parametrize(
    ("contents", "complaint"),
    [
        (b"", "is empty"),
        (b"hello\n", "not a profile"),
        (WHOLE.encode("utf-16"), "iconv"),
        (WHOLE.replace("\n", "\r"), "CR alone"),
    ],
    ids=["empty", "text", "utf-16", "cr"],
)
def test_what_is_no_profile_is_refused(contents, complaint):
    result = sonde("report", write(contents), check=False)
    assert result.returncode == 1
    assert complaint in result.stderr
