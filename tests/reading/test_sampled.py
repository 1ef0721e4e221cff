"""The reading commands on made-up stacks, written from docs/internals/format/ without sonde."""

import re
import struct
from pathlib import Path

import pytest

from harness import functions, run, sonde, sonde_json
from records import HEADER, MILLISECOND, record

STACKS = {"main walk walk walk leaf": 600, "main walk": 100, "main load leaf": 300}


@pytest.fixture
def make(build):
    """Writes a profile with one sample per millisecond of each stack's cost."""
    program = build("shapes.c")
    symbols = {
        words[2]: int(words[0], 16)
        for words in map(str.split, run("nm", "--defined-only", program).stdout.splitlines())
    }
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1])

    def make_profile(stacks=STACKS, extra=b"", end=(1, 0), elapsed=1000):
        frames, rows = [], []
        for stack, cost in stacks.items():
            for depth, name in enumerate(stack.split()):
                frames += [1 if depth else len(frames) // 3 + 1, 1, symbols[name]]
            rows += [0, len(frames) // 3, 0, 0, 0, cost, cost * MILLISECOND, 0]
        folder = Path("made.sonde")
        folder.mkdir()
        (folder / "launch").write_bytes(
            HEADER + record(1, "job", "sampled", "1", "/", 1, 1, "shapes")
        )
        (folder / "a.process").write_bytes(
            HEADER
            + record(2, "host", str(program), 7, 6, 2, 1, 1, "shapes")
            + record(5, 2, "cpu", "seconds", "wall", "seconds")
            + record(3, 1, 1, str(program), build_id, 0, 0, b"", 0)
            + record(4, 0, 7, "shapes", 1)
            + record(16, 1, len(frames) // 3, *frames)
            + record(17, 8, *rows)
            + extra
            + (record(8, *end, elapsed * MILLISECOND, 0, 0) if end else b"")
        )
        return folder

    return make_profile


def test_recursion_counts_once(make):
    costs = {
        name: (row["self"], row["inclusive"], row["calls"])
        for name, row in functions(make()).items()
    }
    assert costs == {
        "leaf": (0.9, 0.9, None),
        "walk": (0.1, 0.7, None),
        "load": (0, 0.3, None),
        "main": (0, 1, None),
    }


def test_text_leaves_out_the_functions_that_only_start_the_program(make):
    make({"_start main walk": 300}).rename("before")
    after = make({"_start main walk": 600})
    for command in (["report", after], ["diff", "before", after]):
        text = sonde(*command).stdout
        assert "main" in text and "_start" not in text
        assert "_start" in sonde(*command, "--format", "csv").stdout


def test_callers_and_focus_follow_the_stacks(make):
    profile = make()
    rows = sonde_json("callers", "walk", profile)["rows"]
    assert {row["function"]: row["inclusive"] for row in rows} == {"main": 0.7, "walk": 0.6}
    assert functions(profile, "--focus", "load")["leaf"]["self"] == 0.3


def test_the_sampling_error_is_a_95_percent_interval(make):
    error = functions(make())["leaf"]["self_error"]
    assert error == pytest.approx(1.96 * (0.9 * 0.1 / 1000) ** 0.5, rel=0.02)
    assert "±1.9" in sonde("report").stdout


def test_folded_stacks_are_the_stacks(make):
    lines = sonde("export", make(), "--to", "folded", "-o", "-").stdout.splitlines()
    assert set(lines) == {
        f"{stack.replace(' ', ';')} {1000 * cost}" for stack, cost in STACKS.items()
    }


def test_the_inverted_tree_starts_at_the_leaves(make):
    rows = sonde_json("tree", make(), "--inverted", "--depth", 2)["rows"]
    assert [(row["depth"], row["function"], row["inclusive"]) for row in rows[:3]] == [
        (0, "leaf", 0.9),
        (1, "walk", 0.6),
        (1, "load", 0.3),
    ]


def test_text_folds_a_recursion_5000_deep(make):
    profile = make({"main " + "walk " * 5000 + "leaf": 200})
    assert sonde("tree", profile).stdout.count("walk") == 1
    assert len(sonde_json("tree", profile)["rows"]) == 5002


def test_few_and_lost_samples_are_mentioned(make):
    text = sonde("report", make({"main": 30}, extra=record(18, 10))).stdout
    assert "Too few samples (30)" in text
    assert "10 samples (25.0%) were lost" in text
    assert sonde_json("info")["lost_samples"] == 10


@pytest.mark.parametrize(
    ("end", "words"), [(None, "cut short, or is still going"), ((3, 9), "SIGKILL")]
)
def test_a_run_that_did_not_finish_says_so(make, end, words):
    info = sonde_json("info", make(end=end))
    assert (info["finished"], info["total"]) == (False, 1)
    assert words in info["warnings"][0]


@pytest.mark.parametrize(("ticks", "placed"), [(8, 0.04), (1, 0.012)])
def test_kernel_time_goes_to_the_ticks_unless_they_are_too_few(make, ticks, placed):
    """Points found 40 ms in the kernel; `leaf` stands for its marker. A tick weighs 4 ms."""
    samples_and_times = {(1, 3): (200, 400), (2, 4): (ticks, 4 * ticks), (3, 5): (20, 40)}
    rows = [0, 1, 7, 0, 0, 0, 440 * MILLISECOND, 0]
    for (stack, kind), (samples, time) in samples_and_times.items():
        rows += [0, stack, kind, 0, 0, samples, time * MILLISECOND, 0]
    profile = make(dict.fromkeys(["walk", "load", "leaf"], 0), extra=record(17, 8, *rows))
    costs = {name: row["self"] for name, row in functions(profile).items()}
    assert costs["walk"] == pytest.approx(0.4)
    assert (costs["load"], costs.get("leaf", 0)) == pytest.approx((placed, 0.04 - placed))


def test_unknown_records_and_fields_are_skipped(make):
    later = record(15, "new") + record(5000, 1, 2) + record(4, 0, 7, "renamed", 1, "a new field")
    info = sonde_json("info", make(extra=later))
    assert (info["total"], info["finished"], info["warnings"]) == (1, True, [])


def test_a_profile_cut_at_any_offset_gives_a_warning_or_an_error(make):
    file = make() / "a.process"
    whole = file.read_bytes()
    for size in range(len(whole)):
        file.write_bytes(whole[:size])
        result = sonde("report", "--format", "csv", check=False)
        assert result.returncode in (0, 1)
        assert result.stderr.startswith("sonde: "), size


@pytest.mark.parametrize(
    "bad", [record(17, 8, 5, 1, 0, 0, 0, 1, 1, 0), record(6, 1, "x")[:-1] + b"y"]
)
def test_damage_is_located_and_what_came_before_is_kept(make, bad):
    report = sonde_json("report", make(extra=bad))
    assert report["total"] == 1
    assert any(re.search(r"a\.process is damaged at byte \d+", text) for text in report["warnings"])


@pytest.mark.parametrize(
    ("name", "contents", "words"),
    [
        ("launch", b"", "launch file is empty"),
        ("launch", b"#!/bin/sh\n", "damaged"),
        ("launch", HEADER[:8] + struct.pack("<I", 99), "newer sonde"),
        ("a.process", HEADER[:8] + struct.pack("<I", 99), "newer sonde"),
        ("a.process", b"rubbish" * 9, "damaged"),
        ("a.process", None, "is empty"),
    ],
)
def test_an_unreadable_profile_gets_a_clear_error(make, name, contents, words):
    file = make() / name
    file.unlink()
    if contents is not None:
        file.write_bytes(contents)
    result = sonde("report", "made.sonde", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr


def test_a_foreign_file_and_an_empty_folder_get_clear_errors():
    assert "no profile in this folder" in sonde("report", check=False).stderr
    Path("notes.txt").write_text("shopping list\n")
    assert "not a profile" in sonde("report", "notes.txt", check=False).stderr


@pytest.mark.parametrize(
    ("leaf", "load", "is_significant"), [(35_000, 50_000, True), (42_500, 42_500, False)]
)
def test_a_total_that_fell_by_15_percent_is_noise_only_if_it_fell_evenly(
    make, leaf, load, is_significant
):
    make({"main leaf": 50_000, "main load": 50_000}).rename("before")
    diff = sonde_json("diff", "before", make({"main leaf": leaf, "main load": load}))
    assert (diff["total_before"], diff["total_after"]) == (100, 85)
    assert diff["significant"] == is_significant


@pytest.mark.parametrize(("noise", "is_significant"), [(20, False), (11, False), (9, True)])
def test_on_a_steady_machine_a_lone_function_that_fell_by_10_percent_has_changed(
    make, noise, is_significant
):
    make({"main leaf": 500}).rename("before")
    diff = sonde_json("diff", "before", make({"main leaf": 450}), "--noise", noise)
    assert diff["significant"] == diff["rows"][0]["significant"] == is_significant


def test_a_diff_compares_the_elapsed_times(make):
    make(elapsed=2000).rename("before")
    diff = sonde_json("diff", "before", make())
    assert (diff["elapsed_before"], diff["elapsed_after"]) == (2, 1)
    assert "Elapsed 2.00 s → 1.00 s (-50.0%)" in sonde("diff", "before", "made.sonde").stdout


def test_of_callers_with_one_cost_the_nearest_comes_first(make):
    rows = sonde_json("callers", "leaf", "--all", make({"main walk load leaf": 100}))["rows"]
    assert [row["function"] for row in rows] == ["load", "walk", "main"]


def test_an_archive_of_a_profile_is_recognised(make):
    run("tar", "czf", "made.tgz", make())
    assert "made.tgz is an archive" in sonde("report", "made.tgz", check=False).stderr


@pytest.mark.parametrize("command", ["callers", "callees", "annotate"])
def test_a_profile_in_the_place_of_the_function_gets_the_right_order(make, command):
    result = sonde(command, make(), "leaf", check=False)
    assert result.returncode == 1
    assert f"sonde {command} main made.sonde" in result.stderr


@pytest.mark.parametrize(("command", "rows"), [("report", 4), ("tree", 5)])
def test_rows_that_are_left_out_are_counted(make, command, rows):
    text = sonde(command, make(), "--top", 3).stdout
    assert f"\n\nShowing 3 of {rows} rows; --top 0 shows all.\n" in text


def test_no_blank_line_is_doubled_or_last(make):
    assert "\n\n\n" not in sonde("tree", make({"main": 30}), "--top", 0).stdout
    Path("counts").write_text("events: Ir\nfn=main\n1 5\n")
    assert sonde("report", "counts").stdout.endswith("main\n")


def test_the_sampling_error_stays_when_room_is_short(make):
    text = sonde("report", make(), env={"COLUMNS": 44}).stdout
    assert re.search(r"(?m)90\.0%  ±1\.9 .* leaf$", text)


def test_nested_rows_that_are_left_out_are_mentioned(make):
    def mentions_them(top):
        text = sonde("report", "--by", "module,function", "--top", top).stdout
        return "costliest of each group" in text

    make()
    assert (mentions_them(1), mentions_them(2)) == (True, False)
