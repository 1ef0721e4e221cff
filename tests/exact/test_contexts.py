"""The tree of calling contexts, against arithmetic and against Callgrind."""

import ctypes
import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from exact.contexts import MERGED, Tree
from exact.counts import MODES, counted
from harness import SONDE, functions, need, record, run, sonde, sonde_json
from transparency.engines import under_limits
from valgrind.dumps import ours, theirs

ROUNDS = 50
PTRACE_SEIZE, PTRACE_INTERRUPT, WAIT_FOR_THREADS = 0x4206, 0x4207, 0x40000000
NESTED_NAMES = ("main", "first", "second", "outer", "left", "right", "inner", "burn")


def spun(rounds):
    return 2 * rounds + 1


def each_round(calls, instructions, **flops):
    counts = {"calls": calls, "Ir": instructions, **flops}
    return Counter({column: ROUNDS * count for column, count in counts.items()})


ON_PAPER = {
    "main": Counter(calls=1, Ir=7 + 10 * ROUNDS),
    "main light": each_round(1, 3),
    "main light shared": each_round(1, 6, scalar=1),
    "main light shared spin": each_round(2, spun(2) + spun(1)),
    "main light shared arithmetic": each_round(1, 4, scalar=1, vector=2),
    "main heavy": each_round(1, 2),
    "main heavy shared": each_round(1, 6, scalar=1),
    "main heavy shared spin": each_round(2, spun(50) + spun(1)),
    "main heavy shared arithmetic": each_round(1, 4, scalar=1, vector=2),
    "main descend": each_round(1, 4 * 4 + 5),
    "main descend spin": each_round(1, spun(10)),
    "main ping": each_round(1, 4),
    "main ping pong": each_round(1, 3 * 2),
    "main ping pong ping": each_round(3, 2 * 4 + 5),
    "main ping pong ping spin": each_round(1, spun(10)),
    "main split": each_round(1, 1 + 3 * 5 + 3),
    "main split spin": each_round(1, spun(10)),
    "main part": each_round(1, 2 + 2),
    "main tick": Counter(calls=1, Ir=2),
    "main tick tock": Counter(calls=1, Ir=2 * 99_999),
    "main tick tock tick": Counter(calls=99_999, Ir=2 * 99_999 + 1),
}


@pytest.fixture(scope="module")
def paper(build):
    return build("contexts.S", f"-DROUNDS={ROUNDS}")


@pytest.fixture(scope="module")
def solver(build):
    return build("solver.cpp", "-O0", "-g0", "-Wl,-z,now")


def under_main(named):
    return {chain: columns for chain, columns in named.items() if chain.startswith("main")}


@pytest.mark.parametrize("mode", MODES)
def test_contexts_that_are_known_on_paper(paper, mode):
    tree = Tree(counted("p", paper, mode=mode))
    assert under_main(tree.named(paper)) == ON_PAPER
    assert {chain: row["calls"] for chain, row in tree.named(paper, folded=True).items()} == {
        "main descend descend": 4 * ROUNDS,
        "main ping pong ping pong": 2 * ROUNDS,
        "main tick tock tick tock": 99_998,
    }
    assert tree.total() == sonde_json("report", "p")["total"]


def test_a_stripped_cold_part_is_no_call(paper):
    run("strip", shutil.copy(paper, "stripped"))
    assert under_main(Tree(counted("p", "./stripped")).named("stripped", paper)) == ON_PAPER


def test_flops_add_up_to_those_of_the_instructions(solver):
    tree = Tree(counted("p", solver, mode="early traces"))
    for metric, columns in (("Flops", ("scalar", "vector")), ("VecFlops", ("vector",))):
        total = sonde_json("report", "p", "--metric", metric)["total"]
        assert sum(map(tree.total, columns)) == total > 0


def test_every_simulated_event_has_its_contexts(paper):
    tree = Tree(record("p", "--exact", "--cache", "--branches", paper))
    named = under_main(tree.named(paper))
    assert {chain: row["Ir"] for chain, row in named.items()} == {
        chain: row["Ir"] for chain, row in ON_PAPER.items()
    }
    # A branch for each round, and a read for each return.
    for caller, rounds in (("light", 2 + 1), ("heavy", 50 + 1)):
        row = named[f"main {caller} shared spin"]
        assert (row["Bc"], row["Dr"], row["Dw"]) == (rounds * ROUNDS, 2 * ROUNDS, 0)
    for event in ("D1mr", "ILmr", "Bcm"):
        assert tree.total(event) == sonde_json("report", "p", "--metric", event)["total"] > 0


def burning(tree, program, **options):
    named = tree.named(program, **options)
    return {chain: row["Ir"] for chain, row in named.items() if chain.endswith("burn")}


LEFT = {
    "main leaving burn": 10 * spun(100_000),
    "main leaving between inside burn": 10 * spun(1000),
}
SCENARIOS = {
    "exception": LEFT,
    "longjmp": LEFT,
    "alternate handler": LEFT,
    "returning handler": {**LEFT, "returning_handler burn": 10 * spun(100_000)},
    "coroutines": {
        "main scheduling burn": 20 * spun(100_000),
        "coroutine yielding burn": 10 * (spun(10_000) + spun(30_000)),
    },
}


@pytest.mark.parametrize("mode", ["usual", "unlinked", "early traces"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_functions_that_are_left_without_a_return(build, scenario, mode):
    program = build("unwinding.cpp", "-Wl,-z,now")
    tree = Tree(counted("p", program, scenario, mode=mode))
    assert burning(tree, program) == SCENARIOS[scenario]
    assert min(min(row.values()) for row in tree.costs.values()) >= 0


@pytest.mark.parametrize("mode", ["usual", "early traces, checkpoints"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_workers_go_on_in_the_context_that_forked_them(build, compiler, mode):
    program = build("regions.c", "-fopenmp", compiler=compiler)
    tree = Tree(counted("p", program, mode=mode))

    def by_caller(**options):
        sums = Counter()
        for chain, cost in burning(tree, program, **options).items():
            sums[" ".join(chain.split()[:3])] += cost
        return sums

    assert by_caller() == {
        "main first region": 4 * 3 * spun(1000),
        "main second region": 4 * 3 * spun(7000),
        "main first tasks": 4 * 20 * spun(100_000),
        "main second tasks": 4 * 20 * spun(300_000),
    }
    assert by_caller(thread=2)["main second region"] == 4 * spun(7000)
    assert tree.total() == sonde_json("report", "p")["total"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_nested_workers_go_on_through_both_forks(build, compiler):
    program = build("nested_regions.c", "-fopenmp", compiler=compiler)
    tree = Tree(counted("p", program))
    sums = Counter()
    for chain, cost in burning(tree, program).items():
        sums[" ".join(name for name in chain.split() if name in NESTED_NAMES)] += cost
    assert sums == {
        f"main {caller} outer {side} inner burn": 4 * 3 * spun(factor * rounds)
        for caller, rounds in (("first", 1000), ("second", 7000))
        for side, factor in (("left", 1), ("right", 2))
    }
    assert tree.total() == sonde_json("report", "p")["total"]


def test_threads_take_address_space_for_the_contexts_that_they_use(build):
    program = build("regions.c", "-fopenmp", "-DTEAM=64")
    limit = under_limits(f"-v {(1400 + 64 * 60) << 10}", "-s 1024")
    run(*limit, SONDE, "record", "--exact", "-o", "p", program)
    assert burning(Tree("p"), program)["main first region region._omp_fn.0 burn"] == (
        4 * 64 * spun(1000)
    )


def test_threads_that_pass_the_limit_together_lose_nothing(build):
    program, depth = build("endless.c", "-fopenmp"), 18
    settings = {"SONDE_EXACT_SETTINGS": "context-limit=5000", "OMP_NUM_THREADS": 3}
    tree = Tree(record("p", "--exact", program, depth, env=settings))
    rows = functions("p")
    assert rows[f"level{depth}"]["calls"] == 3 * 2**depth
    assert tree.total() == sonde_json("report", "p")["total"]
    assert tree.named(program)["main solve burn"]["Ir"] == spun(1_000_000)


def test_contexts_that_grow_without_end_are_merged(build):
    program, depth, limit = build("endless.c"), 20, 5000
    settings = {"SONDE_EXACT_SETTINGS": f"context-limit={limit}"}
    tree = Tree(record("p", "--exact", program, depth, env=settings))
    assert tree.context_count < limit + 100
    assert sum(file.stat().st_size for file in Path("p").glob("*.process")) < 500_000
    assert f"more than {limit} calling contexts" in sonde("report", "p").stdout

    named, rows = tree.named(program), functions("p")
    assert named["main solve burn"] == Counter(calls=1, Ir=spun(1_000_000))
    assert any(chain.endswith(MERGED) for chain in named)
    levels = sum(row["self"] for name, row in rows.items() if name.startswith("level"))
    assert sum(row["Ir"] for chain, row in named.items() if "level0" in chain) == levels
    assert tree.total() == sonde_json("report", "p")["total"]
    # Direct callers lose nothing.
    (caller,) = sonde_json("callers", f"level{depth}", "p")["rows"]
    assert (caller["calls"], caller["inclusive"]) == (2**depth, rows[f"level{depth}"]["self"])


def test_the_engines_rare_paths_change_no_context(solver):
    usual = Tree(counted("usual", solver)).own(solver)
    assert len(usual[0]) > 1000
    rare = ("hot=0", "link=0", "code-cache=30000", "hot=16,checkpoint-ms=1", "hot=4,new-contexts=0")
    for setting in rare:
        profile = record(setting, "--exact", solver, env={"SONDE_EXACT_SETTINGS": setting})
        assert Tree(profile).own(solver) == usual, setting


def test_eigen_agrees_with_callgrind(solver):
    need("valgrind")
    symbols = [line.split() for line in run("nm", "--defined-only", solver).stdout.splitlines()]
    # A constructor has two names, and tools differ in which they take.
    first_name, names = {}, {}
    for address, _, name in symbols:
        names[name] = first_name.setdefault(address, name)
    flags = ("--separate-callers=100", "--separate-recs=1", "--demangle=no", solver)

    def by_chain(costs):
        """Of the chains from main that stay in the program."""
        sums = Counter()
        for chain, cost in costs:
            chain = chain[chain.index("main") :] if "main" in chain else ["elsewhere"]
            if all(name in names for name in chain):
                sums[tuple(names[name] for name in chain)] += cost
        return sums

    def from_dump(tool):
        costs = tool(*flags).part().costs.items()
        return by_chain((name.split("'")[::-1], cost) for (name, _, _), cost in costs)

    expected = from_dump(theirs)
    assert len(expected) > 1000
    assert from_dump(ours) == expected

    at = {(solver.name, int(address, 16)): name for address, name in first_name.items()}
    contexts = Tree(counted("p", solver)).costs.items()
    chains = [([at.get(target) for _, target in chain], row["Ir"]) for (_, chain), row in contexts]
    assert by_chain(chains) == expected


def test_contexts_that_are_saved_early_wait_for_their_counts(build):
    """A thread that is stuck, here under ptrace, keeps a checkpoint from taking any counts."""
    command = [SONDE, "record", "-q", "--exact", "-o", "p", build("shapes.c"), "killed"]
    environment = {**os.environ, "SONDE_EXACT_SETTINGS": "new-contexts=0,checkpoint-ms=300"}
    ptrace = ctypes.CDLL(None).ptrace
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as recording:
        assert recording.stdout.readline() == b"ready\n"
        (file,) = Path("p").glob("*.process")
        pid = int(file.name.split("-")[-2])
        names = {int(path.parent.name): path for path in Path(f"/proc/{pid}/task").glob("*/comm")}
        tid = max(
            tid for tid, path in names.items() if tid != pid and path.read_text() != "sonde\n"
        )
        is_stuck = ptrace(PTRACE_SEIZE, tid, 0, 0) == ptrace(PTRACE_INTERRUPT, tid, 0, 0) == 0
        time.sleep(1)  # The checkpoint gives up after half a second.
        os.kill(pid, signal.SIGKILL)
        while is_stuck and os.WIFSTOPPED(os.waitpid(tid, WAIT_FOR_THREADS)[1]):
            pass
    if not is_stuck:
        pytest.skip("ptrace is denied here")
    assert Tree("p").total() == sonde_json("report", "p")["total"]
