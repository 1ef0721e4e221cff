"""The interpreters to test: Debian's, and those whose paths SONDE_PYTHONS lists."""

import os

import pytest

from harness import ROOT, sonde_json

DEBIAN = "/usr/bin/python3"
PROGRAMS = ROOT / "tests" / "python" / "programs"


def listed_in(variable):
    reason = f"{variable} names no interpreter; docs/internals/python.md says how to get them"
    return os.environ.get(variable, "").split() or [
        pytest.param(None, marks=pytest.mark.skip(reason=reason))
    ]


PYTHONS = [DEBIAN, *listed_in("SONDE_PYTHONS")]


def stacks(profile, *arguments):
    """Each row of the whole tree, as the rows from its root down to it."""
    paths = {None: []}
    for row in sonde_json("tree", profile, "--threshold", "0", *arguments)["rows"]:
        paths[row["id"]] = [*paths[row["parent"]], row]
    return list(paths.values())[1:]


def python_names(stack):
    return [row["function"] for row in stack if row["module"] == "[Python]"]
