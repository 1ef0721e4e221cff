"""Runs a program natively and under each engine, which must make no difference to it."""

import pytest

from harness import SONDE, run, sonde_json

# The options of `sonde record` that are hardest on a program.
ENGINES = {
    "plain": ["--rate", "20000"],
    "sampled": ["--rate", "20000", "--memory", "--locks", "--io"],
    "exact": ["--exact"],
}

# same_as_native adds "plain" to "sampled", so that the two share a native run.
each_engine = pytest.mark.parametrize("engine", ["sampled", "exact"])
PROFILE = "run.sonde"


def recorder(engine, profile=PROFILE):
    return [SONDE, "record", "-q", "-o", profile, *ENGINES[engine], "--"]


def same_as_native(engine, *command, prefix=(), status=0, **options):
    """Returns the output, which must be the native one. `prefix` goes in front of both runs."""
    native = run(*prefix, *command, check=False, **options)
    assert native.returncode == status, native.stderr
    plain = [recorder("plain", "plain.sonde")] if engine == "sampled" else []
    for record in (*plain, recorder(engine)):
        recorded = run(*prefix, *record, *command, check=False, **options)
        assert (recorded.returncode, recorded.stderr) == (status, native.stderr), record
        assert recorded.stdout == native.stdout, record
    return native.stdout


def inclusive_costs(profile=PROFILE):
    """By function, in the engine's own metric."""
    rows = sonde_json("report", profile)["rows"]
    return {row["function"]: row["inclusive"] for row in reversed(rows)}


def under_limits(*limits):
    """A prefix that runs a command after `ulimit` with each of `limits`."""
    return ["bash", "-c", "".join(f"ulimit {limit} && " for limit in limits) + 'exec "$@"', "-"]
