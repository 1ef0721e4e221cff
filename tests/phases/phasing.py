"""What the tests of phases and windows share."""

import functools
import tempfile
from pathlib import Path

from harness import sonde, sonde_json

ENGINES = {"sampled": (), "exact": ("--exact",)}


@functools.cache
def folder():
    return tempfile.TemporaryDirectory()


@functools.cache
def recorded(*arguments, check=True):
    """Records once for all tests. Gives the profile and the finished command."""
    profile = Path(tempfile.mkdtemp(dir=folder().name)) / "p"
    return profile, sonde("record", "-o", profile, *arguments, check=check)


def phases(profile, *arguments):
    rows = sonde_json("report", profile, "--by", "phase", *arguments)["rows"]
    return {row["phase"]: row for row in rows}


def ran(profile, *arguments):
    """The inclusive cost of each function that has any."""
    rows = sonde_json("report", profile, *arguments)["rows"]
    return {row["function"]: row["inclusive"] for row in reversed(rows) if row["inclusive"]}


def total(profile, *arguments):
    return sonde_json("report", profile, *arguments)["total"]
