"""Each pair of recording options, and each option under MPI. scripts/stress runs these."""

import itertools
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

REFUSED = [
    ["--cache-sample", "--branches"],
    ["--cache-sample", "--roofline"],
    ["--roofline", "--D1=4096,2,64"],
    ["--roofline", "--duration=3600"],
]
LAUNCHES = ["before", "after", "alone"]


def covering(options):
    """Six sets in which any two of up to ten options are both on, both off, and on alone."""
    rows_of = dict(zip(options, itertools.combinations(range(5), 3), strict=False))
    return [[], *([option for option in options if row in rows_of[option]] for row in range(5))]


def allowed_with(option):
    return [option, *(other for other in EITHER if [option, other] not in REFUSED)]


CASES = [
    *zip(covering(SAMPLING + EITHER), itertools.cycle(LAUNCHES)),
    (SAMPLING + EITHER, "after"),
    *zip(map(allowed_with, COUNTING), itertools.cycle(LAUNCHES[:2])),
    *((list(pair), "alone") for pair in itertools.combinations(COUNTING, 2)),
    (["--roofline", "--duration=3600"], "before"),
]


@pytest.mark.parametrize(("options", "launch"), CASES, ids=lambda value: "".join(value))
def test_options_work_together_or_are_refused(build, options, launch):
    result = record_model(build, options, launch)
    if set(options) in map(set, REFUSED):
        assert (result.returncode, result.stdout, Path("p").exists()) == (125, "", False)
        assert all(option.split("=")[0] in result.stderr for option in options)
        return
    ranks = 1 if launch == "alone" else 2
    check_recording(result, options, ranks)
    check_what_is_made_of_it(options, ranks)
