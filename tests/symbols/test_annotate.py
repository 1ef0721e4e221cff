"""sonde annotate: its costs agree with arithmetic and with report, and its text fits."""

import csv
import re
from pathlib import Path

import pytest

from harness import functions, line_of, record, run, sonde, sonde_json

PROGRAMS = Path(__file__).parent / "programs"
CLONES = PROGRAMS / "clones.c"


@pytest.fixture
def counted(build):
    return record("p", "--exact", build("clones.c", "-O1"), 30)


def lines(*arguments):
    return {row["line"]: row for row in sonde_json("annotate", *arguments)["rows"]}


def test_lines_say_how_often_they_ran_and_what_they_called(counted):
    rows = lines("clones.c", counted)
    assert rows[line_of(CLONES, "in innermost")]["executions"] == 1000 * 30
    assert rows[line_of(CLONES, "sink = sink * scale")]["executions"] == len(range(0, 1000, 7))
    assert rows[1]["executions"] == 0
    (call,) = rows[line_of(CLONES, "a(count);")]["callees"]
    assert (call["function"], call["calls"], call["inlined"]) == ("a", 1000, False)
    assert call["inclusive"] == functions(counted)["a"]["inclusive"]


@pytest.mark.parametrize("command", [(20000,), (30, "--exact")])
def test_lines_and_instructions_add_up_to_their_function(build, command):
    profile = record("p", *command[1:], build("clones.c", "-O1"), command[0])
    for options in ((), ("--no-inline",)):
        total = sum(row["self"] for row in lines("a", profile, *options).values())
        assert total == pytest.approx(functions(profile, *options)["a"]["self"])
    for name in ("a", "innermost"):
        rows = sonde_json("annotate", name, "--asm", profile)["rows"]
        total = sum(row["inclusive"] for row in rows)
        assert total == pytest.approx(functions(profile)[name]["inclusive"])


def test_instructions_are_those_of_objdump_with_their_counts_and_jumps(build):
    program = build("odd_symbols.S", "-g0")
    profile = record("p", "--exact", program)
    rows = sonde_json("annotate", "public", "--asm", profile)["rows"]
    listing = run("objdump", "-d", "--no-show-raw-insn", program).stdout
    addresses = [int(found, 16) for found in re.findall(r"^ +([0-9a-f]+):\t", listing, re.M)]
    first = addresses.index(rows[0]["address"])
    assert [row["address"] for row in rows] == addresses[first : first + 7]
    assert [(row["instruction"].split()[0], row["executions"], row["taken"]) for row in rows] == [
        *(("mov", 1, None), ("dec", 4000, None), ("jnz", 4000, 3999)),
        *(("mov", 1, None), ("dec", 1000, None), ("jnz", 1000, 999)),
        ("ret", 1, None),
    ]
    assert rows[2]["target"] == rows[1]["address"]
    text = sonde("annotate", "public", "--asm", profile, env={"COLUMNS": 120}).stdout
    assert re.search(r"┌▸dec +ecx\n.*└─jnz +0x[0-9a-f]+ +taken 3,999\n", text)


def test_a_function_without_lines_shows_its_code_and_says_why(build):
    text = sonde("annotate", "main", record("p", "--exact", build("odd_symbols.S", "-g0"))).stdout
    assert re.search(r"call +no_unwind_data", text)
    assert "needs -g" in text


def test_a_function_comes_with_its_openmp_regions(build):
    program = build("shapes.f90", "-fopenmp")
    rows = lines("step", record("p", "--exact", program, env={"OMP_NUM_THREADS": 1}))
    row = rows[line_of(PROGRAMS / "shapes.f90", "sqrt(a(i) + 1)")]
    assert row["executions"] == 5 * 20000
    assert row["function"].startswith("physics::step [OpenMP")


@pytest.mark.parametrize("width", [40, 80, 200])
def test_text_fits_the_terminal(build, width):
    profile = record("p", "--exact", build("solver.cpp"))
    for arguments in (("solver.cpp",), ("largest",), ("largest", "--asm")):
        text = sonde("annotate", *arguments, profile, env={"COLUMNS": width}).stdout
        assert len(text.splitlines()) > 8
        if width >= 80:
            assert max(map(len, text.splitlines())) <= width


def test_a_costly_line_is_wrapped_rather_than_cut(counted):
    text = sonde("annotate", "innermost", counted, env={"COLUMNS": 60}).stdout
    assert "return1/(x+sink);/*ininnermost*/" in "".join(text.split())


def test_top_keeps_the_costliest_lines(counted):
    everything = lines("clones.c", counted).values()
    costliest = sorted(everything, key=lambda row: -row["inclusive"])[:2]
    assert lines("clones.c", counted, "--top", 2).keys() == {row["line"] for row in costliest}


def test_source_stays_text_in_csv_and_on_the_terminal():
    comment = '/* "quoted", \x1b[31m\t=1+1 é */'
    Path("my file é.c").write_text(CLONES.read_text().replace("/* in innermost */", comment))
    run("gcc", "-O1", "-g", "my file é.c", "-o", "prog")
    profile = record("p", "--exact", "./prog")
    assert "\x1b" not in sonde("annotate", "my file é.c", profile).stdout
    table = sonde("annotate", "my file é.c", profile, "--format", "csv").stdout
    row = list(csv.DictReader(table.splitlines()))[line_of(CLONES, "in innermost") - 1]
    assert '"quoted", ' in row["source"]
    assert row["executions"] == str(1000 * 10)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("other.f90", "p"), 1, "sonde report --by file"),
        (("innermots", "p"), 1, "Did you mean 'innermost'"),
        (("a", "p", "--source-dir", "nowhere"), 1, "nowhere is not a folder"),
        ((), 2, "needs a function or a source file"),
    ],
)
def test_mistakes_get_a_remedy(counted, arguments, status, message):
    result = sonde("annotate", *arguments, check=False)
    assert result.returncode == status
    assert message in result.stderr


def test_a_place_may_be_given_as_tables_show_it(counted):
    assert lines("clones.c:12", counted) == lines("clones.c", counted)


def test_what_has_no_code_does_not_ask_for_a_rebuild(build):
    text = sonde("annotate", "[loading]", record("p", build("clones.c"))).stdout
    assert "stands for no code" in text
    assert "-g" not in text.split()


def test_a_system_library_does_not_ask_for_a_rebuild(counted):
    text = sonde("annotate", "exit", counted, env={"COLUMNS": 200}).stdout
    assert "libc.so.6 is a library" in text
    assert "-g" not in text.split()
