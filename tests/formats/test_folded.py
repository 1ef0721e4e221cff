"""Folded stacks, as sonde and other tools write them."""

import gzip
from pathlib import Path

import pytest

from harness import functions, sonde, sonde_json

CLEAN = """main;solve;dot(double const*, int) 30
main;solve 5
main;écrire les résultats 15
main;solve;dot(double const*, int) 10
[incomplete stack];dot(double const*, int) 2
"""


def write(text, name="stacks.txt"):
    Path(name).write_bytes(text.encode())
    return name


def costs(*arguments):
    return {name: (row["self"], row["inclusive"]) for name, row in functions(*arguments).items()}


def test_counts_add_up_and_claim_no_unit_or_error():
    assert costs(write(CLEAN)) == {
        "dot(double const*, int)": (42, 42),
        "écrire les résultats": (15, 15),
        "solve": (5, 45),
        "main": (0, 60),
        "[incomplete stack]": (0, 2),
    }
    report = sonde_json("report", "stacks.txt")
    assert (report["metric"], report["unit"], report["total"]) == ("count", "unknown", 62)
    text = sonde("report", "stacks.txt").stdout
    assert not any(word in text for word in ("±", "sample", "Warning", " -g"))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        "\ufeff\r\n \r\n" + CLEAN.replace("\n", " \r\n\r\n"),
        CLEAN.rstrip(),
        "# from a script\n" + CLEAN.replace(" 5", "\t5.0").replace(" 30", ";  3e1"),
    ],
    ids=["crlf", "bom", "blank", "unterminated", "loose"],
)
def test_a_file_as_users_have_it_reads_like_a_clean_one(text):
    assert functions(write(text, "mes données.txt")) == functions(write(CLEAN))


@pytest.mark.parametrize("root", ["7zip", "0x4005d0", "#worker"])
def test_a_stack_may_start_like_a_number_or_a_comment(root):
    assert costs(write(f"{root};pack 3\n")) == {root: (0, 3), "pack": (3, 3)}


def test_an_export_reads_back_as_it_was():
    sonde("export", write(CLEAN), "--to", "folded", "-o", "first")
    sonde("export", "first", "--to", "folded", "-o", "second")
    assert Path("first").read_text() == Path("second").read_text()
    assert costs("first") == costs("stacks.txt")


def test_py_spys_files_and_lines():
    data = write(
        "<module> (run.py:9);f (a (2)/b.py:3) 4\n<module> (run.py:9);f (a (2)/b.py:5) 6\n 1\n"
    )
    assert costs(data) == {"f": (10, 10), "<module>": (0, 10), "[unknown]": (1, 1)}
    rows = sonde_json("report", data, "--by", "line")["rows"]
    lines = {(row["file"], row["line"]): row["self"] for row in rows if row["function"] == "f"}
    assert lines == {("a (2)/b.py", 3): 4, ("a (2)/b.py", 5): 6}


def test_kernel_frames_are_a_module_of_their_own():
    data = write("a.out;read;read_[k];copy_[k] 7\na.out;read;helper_[i] 1\n")
    rows = sonde_json("report", data)["rows"]
    assert {(row["function"], row["module"], row["inclusive"]) for row in rows} == {
        ("a.out", None, 8),
        ("read", None, 8),
        ("read", "[kernel]", 7),
        ("copy", "[kernel]", 7),
        ("helper", None, 1),
    }


def test_fractions_are_kept_in_millionths():
    paths = write("main;a 0.25\nmain;b 1.5e-3\n"), write("main;a 2\n", "whole.txt")
    assert sonde_json("report", *paths)["metric"] == "millionths"
    assert costs(*paths) == {"a": (2250000,) * 2, "b": (1500,) * 2, "main": (0, 2251500)}


def test_two_counts_are_before_and_after_unless_one_is_part_of_a_name():
    data = write("main;a 10 4\nmain;b 0 3\n")
    assert costs(data) == {"a": (4, 4), "b": (3, 3), "main": (0, 7)}
    assert costs(data, "-m", "before") == {"a": (10, 10), "main": (0, 10)}
    assert costs(write("main;Thread 10 4\nmain;b 3\n"))["Thread 10"] == (4, 4)


def test_a_merge_keeps_lines_marks_and_both_counts():
    text = "f (a.py:3);read_[k] 0.5 2\nf (a.py:4) 1 0\n"
    sonde("merge", write(text), write(text, "again.txt"), "-o", "sum")
    assert Path("sum").read_text() == (
        "f (a.py:3);read_[k] 1.000000 4.000000\nf (a.py:4) 2.000000 0.000000\n"
    )


def test_a_diff_of_two_files():
    rows = sonde_json("diff", write("m;a 100\nm;b 50\n"), write("m;a 40\nm;b 50\n", "new"))["rows"]
    assert (rows[0]["function"], rows[0]["before"], rows[0]["after"]) == ("a", 100, 40)


def test_a_cut_file_gives_the_lines_before_the_cut():
    Path("cut.gz").write_bytes(gzip.compress(b"m;a 1\nm;b 2345\n", 0)[:-11])
    for path in (write("m;a 1\nm;b"), "cut.gz"):
        assert costs(path) == {"a": (1, 1), "m": (0, 1)}
        assert "cut short" in sonde("report", path, "-f", "csv").stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("m;a 1\n\nm;b -2\nm;c 3\n", "line 3 of stacks.txt does not end with a count"),
        (f"m;a {2**63}\n", "beyond the limit"),
        (f"m;a {2**62}\nm;b {2**62}\n", "beyond the limit"),
        ("m;a 1\rm;b 2\r", "CR alone"),
        ("1 2.5\n2 3.5\n", "not a profile that sonde knows"),
    ],
)
def test_bad_input_is_refused_with_its_cause(text, cause):
    result = sonde("report", write(text), check=False)
    assert result.returncode == 1 and cause in result.stderr


def test_there_is_no_time_to_cut_and_no_table_is_taken_for_the_newest_profile():
    assert "--from needs" in sonde("report", write(CLEAN), "--from", 1, check=False).stderr
    assert "no profile in this folder" in sonde("report", check=False).stderr
