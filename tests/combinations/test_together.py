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
)
from harness import sonde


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
