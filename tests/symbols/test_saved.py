"""A profile stays right after its program is rebuilt, deleted or left on another machine."""

import os
import shutil
from pathlib import Path

import pytest

from harness import functions, line_of, need, record, run, sonde, sonde_json

ORIGINAL = Path(__file__).parent / "programs" / "clones.c"
HOT_LINE = line_of(ORIGINAL, "in innermost")
ENGINES = [("./prog", 20000), ("--exact", "./prog", 20)]


def compile_copy(*flags, text=None):
    Path("prog.c").write_bytes(text or ORIGINAL.read_bytes())
    run("gcc", "-O2", "-g", "prog.c", "-o", "prog", *flags)


def everything_about(profile):
    commands = (("report", "--by", "line"), ("annotate", "a"), ("annotate", "a", "--asm"))
    results = [sonde_json(*command, profile) for command in commands]
    return [(result["rows"], result["warnings"]) for result in results]


def hot_row(profile, *options):
    rows = sonde_json("annotate", "prog.c", profile, *options)["rows"]
    (row,) = [row for row in rows if row["line"] == HOT_LINE]
    return row


def forget_symbols(profile):
    for saved in profile.glob("symbols-*"):
        saved.unlink()


@pytest.mark.parametrize("command", ENGINES)
def test_names_code_and_source_outlive_the_files(command):
    compile_copy()
    profile = record("p", *command)
    before = everything_about(profile)
    assert all(rows for rows, _ in before)
    # `record -q` loads less than a reader, but must leave it nothing to name.
    assert len(list(profile.glob("symbols-*"))) == 1
    os.remove("prog")
    os.remove("prog.c")
    assert everything_about(shutil.move(profile, "far away é")) == before


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("command", ENGINES)
def test_a_rebuilt_program_changes_nothing_and_its_source_is_flagged(build_id, command):
    compile_copy(f"-Wl,--build-id={build_id}")
    profile = record("p", *command)
    before = functions(profile)
    assert hot_row(profile)["source_state"] == "current"
    compile_copy("-O0", f"-Wl,--build-id={build_id}", text=b"\n" * 7 + ORIGINAL.read_bytes())
    assert functions(profile) == before
    assert "in innermost" in hot_row(profile)["source"]
    assert hot_row(profile)["source_state"] == "saved"
    assert "has changed since the run" in sonde("annotate", "a", profile).stdout


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_another_build_never_lends_its_names(build_id):
    compile_copy(f"-Wl,--build-id={build_id}")
    profile = record("p", *ENGINES[0])
    forget_symbols(profile)
    compile_copy("-O1", f"-Wl,--build-id={build_id}")
    report = sonde_json("report", profile)
    assert {row["function"] for row in report["rows"] if row["module"] == "prog"} == {"[in prog]"}
    assert any("prog has changed since the run" in warning for warning in report["warnings"])
    for command in (
        ["report", "--by", "line"],
        ["callees", "[in prog]"],
        ["annotate", "[in prog]"],
    ):
        assert not {"-g", "-g,"} & set(sonde(*command, profile).stdout.split())


def test_a_program_that_is_replaced_while_it_runs_keeps_its_names():
    replace = """sleep(1); return system("rm prog && cp /bin/true prog");"""
    text = ORIGINAL.read_text().replace("return 0;", replace)
    compile_copy(text=f"#include <unistd.h>\n{text}".encode())
    assert "innermost" in functions(record("p", *ENGINES[0]))


def test_callgrinds_addresses_are_not_looked_up_in_a_later_build():
    compile_copy()
    run(
        need("valgrind"), "--tool=callgrind", "--dump-instr=yes", "--callgrind-out-file=p", "./prog"
    )
    rows = sonde_json("annotate", "a", "--asm", "p")["rows"]
    assert sum(row["self"] for row in rows) == functions("p")["a"]["self"]
    later = os.stat("p").st_mtime + 5
    os.utime("prog", (later, later))
    assert "the very build of prog" in sonde("annotate", "a", "--asm", "p", check=False).stderr


def test_source_edited_between_build_and_run_is_suspect():
    compile_copy()
    later = os.stat("prog").st_mtime + 5
    os.utime("prog.c", (later, later))
    assert hot_row(record("p", *ENGINES[0]))["source_state"] == "suspect"


def test_names_are_saved_once_and_by_whoever_reads_first():
    compile_copy()
    profile = record("p", *ENGINES[0])
    saved = list(profile.glob("symbols-*"))
    before = functions(profile)
    assert len(saved) == 1
    assert list(profile.glob("symbols-*")) == saved
    forget_symbols(profile)
    functions(profile)
    os.remove("prog")
    assert functions(profile) == before


def test_damaged_symbols_give_a_warning_and_the_binaries_stand_in():
    compile_copy()
    profile = record("p", *ENGINES[0])
    before = functions(profile)
    (saved,) = profile.glob("symbols-*")
    saved.write_bytes(saved.read_bytes()[:40])
    assert any("is damaged" in warning for warning in sonde_json("report", profile)["warnings"])
    assert functions(profile) == before


def test_sources_that_moved_before_the_run_are_found_below_source_dir():
    compile_copy()
    os.mkdir("moved")
    shutil.move("prog.c", "moved")
    profile = record("p", *ENGINES[0])
    assert hot_row(profile)["source"] is None
    assert "--source-dir" in sonde("annotate", "a", profile).stdout
    assert "in innermost" in hot_row(profile, "--source-dir", "moved")["source"]


def test_crlf_and_a_byte_order_mark_change_nothing():
    compile_copy(text=b"\xef\xbb\xbf" + ORIGINAL.read_bytes().replace(b"\n", b"\r\n"))
    rows = sonde_json("annotate", "prog.c", record("p", *ENGINES[0]))["rows"]
    assert [row["source"] for row in rows if row["line"]] == ORIGINAL.read_text().splitlines()
