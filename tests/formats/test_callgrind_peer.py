"""Real files of Callgrind and Cachegrind, read by sonde and by callgrind_annotate."""

from pathlib import Path

import pytest

from formats.peers import FLAGS, annotate, valgrind, without_contexts
from harness import functions, line_of, need, record, run, sonde, sonde_json

SOURCE = Path(__file__).parent / "programs" / "calls.c"
CALLS = {"main": 1, "middle": 3, "leaf": 35, "factorial": 6, "even": 4, "odd": 4}
DETAIL = ("--dump-instr=yes", "--cache-sim=yes", "--collect-jumps=yes")


@pytest.fixture(scope="module")
def program(build):
    return build("calls.c", *FLAGS)


@pytest.fixture(scope="module")
def detailed(program, tmp_path_factory):
    return valgrind(program, tmp_path_factory.mktemp("callgrind") / "out", *DETAIL)


@pytest.fixture(scope="module")
def own_costs(detailed):
    costs = without_contexts(annotate(detailed)[1])
    return {name: costs[name] for name in CALLS}


def self_costs(*profiles):
    rows = sonde_json("report", *profiles)["rows"]
    return {row["function"]: row["self"] for row in rows if row["file"] == str(SOURCE)}


def test_costs_are_those_of_callgrind_annotate(detailed, own_costs):
    total, inclusive = annotate(detailed, "--inclusive=yes")
    rows = functions(detailed)
    assert self_costs(detailed) == own_costs
    assert {name: rows[name]["calls"] for name in CALLS} == CALLS
    for name in ("main", "middle", "leaf", "factorial"):
        assert rows[name]["inclusive"] == inclusive[name]
    # Callgrind's summary, which annotate prints, has a few instructions that no line has.
    assert 0 <= total - sonde_json("report", detailed)["total"] < 10
    callers = sonde_json("callers", "leaf", detailed)["rows"]
    assert {row["line"]: row["calls"] for row in callers} == {
        line_of(SOURCE, "from middle"): 30,
        line_of(SOURCE, "from main"): 5,
    }


@pytest.mark.parametrize(
    "flags",
    [
        "--compress-strings=no --compress-pos=no --dump-bb=yes",
        "--dump-line=no --dump-instr=yes --separate-callers=3 --separate-recs=5",
        "--separate-callers=2 --compress-mangled=yes",
        "--separate-callers=1 --mangle-names=no --compress-strings=no --dump-bbs=yes",
        "--dump-before=middle --combine-dumps=yes --collect-jumps=yes",
        "--dump-after=middle --separate-threads=yes",
    ],
)
def test_no_flag_of_callgrind_changes_the_answer(program, own_costs, flags):
    Path("run").mkdir()
    valgrind(program, "run/out", *flags.split())
    files = sorted(Path("run").iterdir())
    assert self_costs(*files) == own_costs
    info = sonde_json("info", *files)
    assert (info["warnings"], info["threads"], info["finished"]) == ([], 1, True)
    rows = functions(*files)
    assert {name: rows[name]["calls"] for name in CALLS} == CALLS


def test_cachegrind_has_self_costs_only(program, own_costs):
    path = valgrind(program, "out", "--cache-sim=yes", "--branch-sim=yes", tool="cachegrind")
    leaf = functions(path)["leaf"]
    assert (leaf["self"], leaf["inclusive"], leaf["calls"]) == (own_costs["leaf"], None, None)
    assert sonde_json("info", path)["engine"] == "cachegrind"
    events, *_, summary = path.read_text().partition("events:")[2].splitlines()
    for event, total in zip(events.split(), summary.split()[1:], strict=True):
        assert sonde_json("report", path, "-m", event)["total"] == int(total)


def test_an_export_says_what_callgrind_said(detailed, own_costs):
    sonde("export", detailed, "--to", "callgrind", "-o", "again")
    total, costs = annotate("again")
    assert {name: costs[name] for name in CALLS} == own_costs
    assert total == costs.total() == sonde_json("report", detailed)["total"]
    assert (
        annotate("again", "--inclusive=yes")[1]["main"] == functions(detailed)["main"]["inclusive"]
    )
    for keys in (("--by", "line", "-m", "D1mr"), ("--by", "loop")):
        before, after = (sonde("report", path, *keys, "-f", "csv") for path in (detailed, "again"))
        assert sorted(before.stdout.splitlines()) == sorted(after.stdout.splitlines())


def test_the_metric_that_was_asked_for_comes_first(detailed):
    text = sonde("export", detailed, "--to", "callgrind", "-m", "Dw", "-o", "-").stdout
    assert "\nevents: Dw Ir Dr " in text
    assert run(need("callgrind_annotate"), "/dev/stdin", input=text).stderr == ""


def test_an_exact_profile_agrees_with_callgrind_and_exports_like_it(program, detailed):
    exact = record("exact", "--exact", program)
    rows = {row["function"]: row for row in sonde_json("diff", detailed, exact)["rows"]}
    for name in CALLS.keys() - {"main"}:
        assert (rows[name]["significant"], rows[name]["calls_after"]) == (False, CALLS[name])
    sonde("export", exact, "--to", "callgrind", "-o", "out")
    total, costs = annotate("out")
    assert total == costs.total() == sonde_json("report", exact)["total"]
    assert (costs["leaf"], costs["even"]) == (rows["leaf"]["before"], rows["even"]["before"])
    assert annotate("out", "--inclusive=yes")[1]["middle"] == rows["middle"]["inclusive_before"]
