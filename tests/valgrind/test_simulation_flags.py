"""The flags of the cache and branch simulation. The models have tests of their own."""

import re

import pytest

from valgrind.dumps import PHASES, PLAIN, annotated_total, ours, theirs

CACHES = ("--I1=32768,8,64", "--D1=32768,8,64", "--L2=8388608,16,64")
# Misses depend on where things lie in memory, which differs between the tools.
EXACT = ("Ir", "Dr", "Dw", "Bc", "Bi")
# Valgrind makes each locked instruction a read, and then a compare-and-swap in a loop.
UNLOCKED = PHASES - {"middle"}


@pytest.fixture(scope="module")
def phases(build):
    return build("phases.c", *PLAIN)


def exact_costs(part):
    costs = part.own(UNLOCKED)[0]
    return {key: value for key, value in costs.items() if key[2] in EXACT}


def closing_labels(log):
    return re.findall(r"^==\d+== ([\w ]+?) *: +[\dI]", log[log.index("I   refs") - 20 :], re.M)


@pytest.mark.parametrize(
    ("tool", "flags"),
    [
        ("callgrind", "--dump-instr=yes --simulate-cache=yes --collect-jumps=yes"),
        ("callgrind", "--branch-sim=yes --cache-sim=no"),
        ("callgrind", "--branch-sim=yes --toggle-collect=recurse"),
        ("callgrind", "--branch-sim=yes --separate-callers=1"),
        ("cachegrind", ""),
        ("cachegrind", "--branch-sim=yes --cache-sim=no"),
    ],
)
def test_events_and_closing_lines_agree(phases, tool, flags):
    flat = ["--separate-recs=1"] if tool == "callgrind" else []
    mine, peer = (run(*CACHES, *flat, *flags.split(), phases, tool=tool) for run in (ours, theirs))
    part, expected = mine.part(), peer.part()
    assert part.header["events"] == expected.header["events"]
    assert exact_costs(part) == exact_costs(expected) != {}
    assert closing_labels(mine.log) == closing_labels(peer.log)
    if "--cache-sim=no" not in flags:
        for cache in ("I1 cache", "D1 cache", "LL cache"):
            assert part.header[cache] == expected.header[cache]
    reader = "callgrind_annotate" if tool == "callgrind" else "cg_annotate"
    assert annotated_total(mine.folder / "out", reader) == part.cost()


def test_closing_lines_add_up(phases):
    mine = ours(*CACHES, "--branch-sim=yes", phases)
    part, text = mine.part(), re.sub(r"[ ,]", "", mine.log)
    total = {event: part.cost(event=event) for event in part.header["events"].split()}
    reads, writes = total["ILmr"] + total["DLmr"], total["DLmw"]
    assert f"LLmisses:{reads + writes}({reads}rd+{writes}wr)" in text
    assert f"D1missrate:{(total['D1mr'] + total['D1mw']) / (total['Dr'] + total['Dw']):.1%}" in text
    assert f"Mispredrate:{(total['Bcm'] + total['Bim']) / (total['Bc'] + total['Bi']):.1%}" in text


def test_no_event_escapes_a_toggle(phases):
    part = ours(*CACHES, "--branch-sim=yes", "--toggle-collect=middle", phases, "crowd").part()
    assert {name for (name, _, _), value in part.costs.items() if value} == {"middle", "leaf"}
    for event in part.header["events"].split():
        inclusive = sum(part.calls[caller, "middle", event] for caller in ("work", "crowd"))
        assert inclusive == part.cost(event=event)


def test_the_caches_are_cold_when_instrumentation_starts(build):
    program = build("requests.c", *PLAIN)
    for flags in (CACHES, (*CACHES, "--instr-atstart=no")):
        mine, peer = ours(*flags, program).part(), theirs(*flags, program).part()
        assert mine.cost("started", "Dr") == peer.cost("started", "Dr")
        assert mine.cost("started", "DLmr") == peer.cost("started", "DLmr") == 1
