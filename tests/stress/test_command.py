"""The stress run itself counts its runs, and notices each kind of failure."""

import contextlib
import subprocess

import pytest

from harness import ROOT, record, run, sonde
from stress import verdicts
from stress.commands import watching


def test_counts_add_up_and_the_catalogue_is_whole():
    # This test makes one exact recording, and two sampled ones: plain, and with the hooks.
    command = [ROOT / "scripts" / "stress", "--only", "test_error_stop", "--results", "counts"]
    assert "\n3 profiled runs: hang 0, crash 0," in run(*command, "--workers", 1).stdout
    # Their times decide which comes last, and a sampled trial can add two.
    counts = run(*command, "--workers", 1, "--runs", 6).stdout
    assert "\n6 profiled runs: " in counts or "\n7 profiled runs: " in counts


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ([["record", "sleep", 60]], verdicts.HANG),
        ([["record", "sh", "-c", "kill -KILL $$"]], verdicts.CRASH),
        ([["record", "true"]], verdicts.CHANGED),
        ([["record", "true"], ["report", "elsewhere"]], verdicts.LOST),
        ([["record", "true"], ["report"]], verdicts.WRONG),
    ],
)
def test_a_failure_is_classed_by_the_last_command(steps, verdict):
    patience = 0.3 if verdict == verdicts.HANG else 120
    with watching(0, patience) as commands, contextlib.suppress(subprocess.TimeoutExpired):
        for step in steps:
            sonde(*step, check=False)
    assert verdicts.classify(commands) == verdict


def test_a_profile_that_no_test_opens_is_still_checked():
    (file,) = record("p", "true").glob("*.process")
    assert verdicts.find_lost_profile(".") is None
    file.write_bytes(file.read_bytes()[:-1])
    assert "ends inside a record" in verdicts.find_lost_profile(".")
