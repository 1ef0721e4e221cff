"""Recording options work all at once, and are otherwise refused by name before the run."""

import re
from pathlib import Path

import pytest

from combinations.known import (
    COUNTING,
    EITHER,
    SAMPLING,
    check_recording,
    check_what_is_made_of_it,
    record_model,
    total,
)
from harness import record, sonde, sonde_json


def name_of(option):
    return option.split("=")[0]


def test_every_option_is_tried():
    offered = set(re.findall(r"^ +(?:-., )?(--[\w-]+)", sonde("record", "--help").stdout, re.M))
    # tests/attaching combines --pid, and --I1 and --LL are as --D1.
    others = {"--output", "--quiet", "--help", "--pid", "--I1", "--LL"}
    assert offered - others == set(map(name_of, SAMPLING + COUNTING + EITHER))


@pytest.mark.parametrize(
    ("options", "launch"),
    [(SAMPLING + EITHER, "before"), (["--branches", "--D1=4096,2,64", *EITHER], "alone")],
    ids=["sampled", "counted"],
)
def test_all_at_once(build, options, launch):
    ranks = 1 if launch == "alone" else 2
    check_recording(record_model(build, options, launch), options, ranks)
    check_what_is_made_of_it(options, ranks)


def test_sampling_and_counting_are_refused_together():
    for sampling in SAMPLING:
        for counting in COUNTING:
            result = sonde("record", "-o", "p", sampling, counting, "touch", "ran", check=False)
            assert result.returncode == 125 and name_of(sampling) in result.stderr
    assert not list(Path().iterdir())


def test_hooks_see_nothing_after_the_duration(build):
    # The program wakes after the end, and no sample comes before its next calls.
    record("p", "--memory", "--io", "--rate", 1, "--duration", 2, build("late.c"), 2)
    assert total("p", "allocated", "--focus", "main") == 2_000_000
    assert total("p", "unfreed", "--focus", "main") == 2_000_000
    assert total("p", "bytes_written") == 2000


@pytest.mark.parametrize(
    ("shared", "option", "named"),
    [
        ("-q", "--memory", "--memory"),
        ("-q", "--io", "--io"),
        ("-q", "--locks", "--locks"),
        ("-q", "--event=page-faults", "page-faults"),
        ("--exact", "--branches", "Bcm"),
    ],
)
def test_a_sum_says_what_only_some_runs_recorded(shared, option, named):
    def remarks(*profiles):
        return [text for text in sonde_json("info", *profiles)["warnings"] if "Only some" in text]

    record("with", shared, option, "sh", "-c", "/bin/true; exec /bin/true")
    record("without", shared, "true")
    sonde("merge", "with", "without", "-o", "both")
    assert remarks("with") == []
    for profiles in (["both"], ["with", "without"], ["without", "with"]):
        (remark,) = remarks(*profiles)
        assert named in remark
