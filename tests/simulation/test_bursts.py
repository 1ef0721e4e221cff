"""`record --cache-sample`: its counts are exact, and its errors hold what `--cache` finds."""

import csv
import gzip
import io
import os
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from exact.counts import addresses, counts_of
from harness import SONDE, functions, need, record, run, sonde, sonde_json, wait_until

LAST_LEVEL = 1 << 19
# Small first levels make the bursts short, so that a short run has many.
GEOMETRY = ["--I1=4096,4,64", "--D1=4096,4,64", f"--LL={LAST_LEVEL},8,64"]
SIZES = [0.25, 0.9, 2, 10]  # Times the last level's.
SEEDS = [1, 2]
WALKS = ("walks.c", "-static", "-nostdlib")
SWEEPERS, STEPS = ["in_first", "in_second", "in_child"], 2_000_000  # Of team.c.
SEEDED = {"SONDE_EXACT_SETTINGS": "burst-seed=1"}
PROGRAMS = Path(__file__).parent.parent / "exact" / "programs"


def sample(path, seed, *command):
    settings = {"SONDE_EXACT_SETTINGS": f"burst-seed={seed}"}
    return record(path, "--cache-sample", *GEOMETRY, *command, env=settings)


@pytest.fixture(scope="module")
def runs(build, tmp_path_factory):
    """By size: the whole simulation, and several in bursts."""
    folder, program = tmp_path_factory.mktemp("bursts"), build(*WALKS)
    commands = {size: (program, str(int(size * LAST_LEVEL))) for size in SIZES}
    return {
        size: (
            record(folder / f"{size}", *GEOMETRY, *command),
            [sample(folder / f"{size}-{seed}", seed, *command) for seed in SEEDS],
        )
        for size, command in commands.items()
    }


def by_line(profile, metric):
    rows = sonde_json("report", profile, "--by", "line", "--metric", metric)["rows"]
    own = (row for row in rows if (row["file"] or "").endswith("walks.c"))
    return {row["line"]: (row["self"], row["self_error"]) for row in own}


def by_context(profile, metric):
    path, found = [], {}
    for row in sonde_json(
        "tree", profile, "--metric", metric, "--threshold", "0", "--focus", "main"
    )["rows"]:
        path[row["depth"] :] = [row["function"]]
        if row["module"] == "walks":
            found[tuple(path)] = (row["inclusive"], row.get("inclusive_error"))
    return found


def test_the_errors_cover_the_whole_simulation(runs):
    verdicts = Counter()
    for whole, sampled in runs.values():
        for metric in ("L1m", "LLm"):
            for read in (by_line, by_context):
                truth = read(whole, metric)
                for profile in sampled:
                    for place, (estimate, error) in read(profile, metric).items():
                        verdicts[abs(estimate - truth.get(place, [0])[0]) <= error] += 1
    assert verdicts.total() > 150
    assert verdicts[True] >= 0.95 * verdicts.total()


def test_counts_are_exact_and_first_level_misses_are_close(runs):
    whole, (sampled, *_) = runs[2]
    for metric in ("Ir", "Dr", "Dw"):
        truth, found = by_context(whole, metric), by_context(sampled, metric)
        assert found == truth != {}
    truth, found = (functions(each, "--metric", "L1m")["probe"] for each in (whole, sampled))
    assert found["self"] == pytest.approx(truth["self"], rel=0.05)
    assert found["self_error"] < 0.25 * truth["self"]


def test_the_last_level_is_told_where_it_fits_or_fills(runs):
    def total(profile, metric):
        result = sonde_json("report", profile, "--metric", metric)
        return result["total"], result["total_error"]

    # Every line of a small set is soon seen, and each burst of a large one fills the cache.
    fitting, overflowing = runs[0.25][1][0], runs[10][1][0]
    # Without trust in what earlier bursts left, its error would be all the first level's misses.
    assert total(fitting, "LLm")[1] < 0.1 * total(fitting, "L1m")[0]
    truth = sonde_json("report", runs[10][0], "--metric", "LLm")["total"]
    assert total(overflowing, "LLm")[0] == pytest.approx(truth, rel=0.15)


def test_where_bursts_cannot_tell_it_says_so(build):
    command = (build(*WALKS), "5000000")
    profile = record("p", "--cache-sample", "--LL=4194304,16,64", *command, env=SEEDED)
    result = sonde_json("report", profile, "--metric", "LLm")
    assert result["total_error"] > result["total"] / 2
    assert any("Bursts cannot tell LLm" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    "command", [["report"], ["tree"], ["callers", "probe"], ["annotate", "probe"]], ids=str
)
def test_each_view_has_the_errors(runs, command):
    whole, (sampled, *_) = runs[2]
    assert sonde(*command, sampled, "--metric", "D1rate").stdout.count("±") > 2
    assert "±" not in sonde(*command, whole, "--metric", "D1rate").stdout
    table = sonde(*command, sampled, "--metric", "D1mr", "--format=csv").stdout
    assert any(float(row["inclusive_error"] or 0) > 0 for row in csv.DictReader(io.StringIO(table)))


def test_no_estimated_rate_exceeds_all_accesses(runs):
    """Each access of sweep misses, so about half of its estimates would exceed them."""
    profiles = [profile for _, sampled in runs.values() for profile in sampled]
    reports = [
        sonde_json("report", each, "--by", "line", "--metric", "D1rate") for each in profiles
    ]
    assert max(row["self"] or 0 for report in reports for row in report["rows"]) == 1


def test_a_merge_has_the_sum_and_a_diff_no_change(runs):
    _, (one, other) = runs[2]
    sonde("merge", "-o", "sum", one, other)
    parts = [sonde_json("report", each, "--metric", "L1m") for each in (one, other, "sum")]
    assert parts[2]["total"] == pytest.approx(parts[0]["total"] + parts[1]["total"], rel=1e-3)
    assert parts[2]["total_error"] < parts[0]["total_error"] + parts[1]["total_error"]
    assert sonde_json("diff", one, other, "--metric", "L1m")["significant"] is False
    assert not any("." in name for name in sonde_json("info", "sum")["metrics"])


@pytest.mark.parametrize("to", ["callgrind", "folded", "pprof", "dot"])
def test_exports_say_that_they_are_estimates(runs, to):
    whole, (sampled, *_) = runs[2]
    for profile in (whole, sampled):
        result = sonde("export", profile, "--metric", "L1m", "--to", to, "-o", "out")
        data = Path("out").read_bytes()
        data = gzip.decompress(data) if to == "pprof" else data
        assert ("from bursts" in result.stderr) == (profile == sampled)
        assert (b"from bursts" in data) == (profile == sampled and to != "folded")
        assert b".variance" not in data


def test_an_export_has_the_calls_of_the_whole_simulation(runs, build):
    whole, (sampled, *_) = runs[2]
    program = build(*WALKS)
    exact, estimated = (counts_of(each, program).calls for each in (whole, sampled))
    starts = set(addresses(program).values())
    own = {edge: count for edge, count in exact.items() if edge[1] in starts}
    assert len(own) > 3 and {edge: estimated[edge] for edge in own} == own


def check_sweeps(rows, misses):
    """A sweep has 18 bursts, give or take two, and so an error of 47 to 53%."""
    for name in SWEEPERS:
        assert abs(rows[name]["self"] - misses) <= rows[name]["self_error"] < 0.6 * misses, name


def test_threads_and_children_are_estimated_and_survive_a_kill(build):
    command = [
        SONDE,
        "record",
        "-q",
        "-o",
        "p",
        "--cache-sample",
        *GEOMETRY,
        build("team.c"),
        "wait",
    ]
    settings = {**os.environ, "SONDE_EXACT_SETTINGS": "burst-seed=1,checkpoint-ms=20"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=settings) as recording:
        pid = int(recording.stdout.readline())
        try:
            wait_until(
                lambda: (
                    functions("p", "--no-inline", "-m", "Dr").get("in_first", {}).get("self", 0)
                    >= STEPS
                )
            )
        finally:
            os.kill(pid, signal.SIGKILL)
    assert not sonde_json("info", "p")["finished"]
    check_sweeps(functions("p", "--no-inline", "--metric", "D1mr"), STEPS)


def test_each_rank_is_estimated(build):
    launcher = [need("mpirun.mpich"), "-np", 2]
    settings = {"HYDRA_IFACE": "lo", **SEEDED}
    record("p", "--cache-sample", *GEOMETRY, *launcher, build("team.c"), env=settings)
    check_sweeps(functions("p", "--no-inline", "--metric", "D1mr"), 2 * STEPS)
    check_sweeps(functions("p", "--no-inline", "--metric", "D1mr", "--rank", 1), STEPS)


@pytest.mark.parametrize(
    ("source", "flags"),
    [("faults.c", ["-D_GNU_SOURCE", "-lm"]), ("regions.c", ["-fopenmp"])],
    ids=["faults", "threads"],
)
def test_the_program_runs_as_without_it(build, source, flags):
    program = build(PROGRAMS / source, *flags)
    tiny = ["--I1=256,1,64", "--D1=256,1,64"]  # Bursts of a thousand instructions.
    assert sonde("record", "-q", "--cache-sample", *tiny, program).stdout == run(program).stdout


@pytest.mark.parametrize("option", ["--branches", "--roofline"])
def test_what_needs_the_whole_run_is_refused(option):
    result = sonde("record", "--cache-sample", option, "true", check=False)
    assert result.returncode == 125 and f"--cache-sample cannot go with {option}" in result.stderr
