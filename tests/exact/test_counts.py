"""Counts against paper, against Callgrind, and against each other."""

import re
from collections import Counter

import pytest

from exact.counts import MODES, addresses, counted, counts_of, read_callgrind
from harness import functions, line_of, need, run, sonde_json

LIBRARIES = ("-lm", "-Wl,-z,now")


@pytest.mark.parametrize("mode", MODES)
def test_counts_known_on_paper(build, mode):
    program = build("paper.S", "-nostdlib", "-static")
    at = addresses(program)
    counts = counts_of(counted("p", program, mode=mode), program)

    executions = {"_start": 1, "round": 1000, "odd": 500, "finish": 2000, "case3": 125, "fail": 0}
    executions |= {"counted_loop": 10, "recursive": 30, "last": 1}
    executions |= {"fill": 101, "fill_nothing": 1, "scan_until_found": 7, "scan_to_the_end": 21}
    assert {name: counts.executed[at[name]] for name in executions} == executions

    calls = {
        ("call_leaf", "leaf"): (1000, 3500),
        ("call_forward", "forward"): (1000, 3000),
        ("tail", "finish"): (2000, 2000),
        ("call_popping", "popping"): (1, 1),
        ("call_recursive", "recursive"): (1, 29 * 4 + 3),
        ("recurse", "recursive"): (29, sum(4 * level + 3 for level in range(29))),
    }
    for (site, target), expected in calls.items():
        edge = at[site], at[target]
        assert (counts.calls[edge], counts.inclusive[edge]) == expected, site
    assert len(counts.calls) == len(calls) + 1

    assert counts.taken[at["back"], at["round"]] == 999
    assert counts.taken[at["counted_loop"], at["counted_loop"]] == 9
    assert [counts.taken[at["dispatch"], at[f"case{number}"]] for number in range(8)] == [125] * 8


def own_range(program):
    """The code of ordinary.c, without the C library's start-up code around it."""
    symbols = run("nm", "-S", "--defined-only", program).stdout
    found = re.findall(r"(\w+) (\w+) [tT] (?:square|halve|either|tree|choose|main)\b", symbols)
    return {int(start, 16) + offset for start, size in found for offset in range(int(size, 16))}


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [("gcc", ["-O0"]), ("gcc", ["-O3"]), ("gcc", ["-fno-plt"]), ("clang", ["-O2"])],
)
def test_equal_to_callgrind(build, compiler, flags):
    program = build("ordinary.c", "-gdwarf-4", *flags, *LIBRARIES, compiler=compiler)
    tool = ["--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes", "--separate-recs=1"]
    run(need("valgrind"), *tool, "--callgrind-out-file=peer", program)
    with open("peer") as file:
        theirs = read_callgrind(file.read(), program)
    ours = counts_of(counted("p", program), program)

    own = own_range(program)

    def within(counts, outside=True):
        return {
            (site, target): count
            for (site, target), count in counts.items()
            if site in own and (outside or target in own)
        }

    assert len(own & ours.executed.keys()) > 80
    assert {at: ours.executed[at] for at in own} == {at: theirs.executed[at] for at in own}
    assert within(ours.calls) == within(theirs.calls)
    assert within(ours.taken) == within(theirs.taken)
    # The libraries choose their routines by CPUID, which Valgrind fakes.
    assert within(ours.inclusive, outside=False) == within(theirs.inclusive, outside=False)


@pytest.mark.parametrize("mode", [mode for mode in MODES if mode != "usual"])
def test_rare_paths_change_no_count(build, mode):
    program = build("ordinary.c", "-lm")
    usual, rare = counted("usual", program), counted("rare", program, mode=mode)
    assert counts_of(rare, "libm.so.6") == counts_of(usual, "libm.so.6")
    ours, theirs = counts_of(rare, program), counts_of(usual, program)
    assert (ours.executed, ours.calls, ours.taken) == (theirs.executed, theirs.calls, theirs.taken)
    assert functions(rare)["tree"]["inclusive"] == functions(usual)["tree"]["inclusive"]


@pytest.mark.parametrize(
    "flags",
    [
        ["-static"],
        ["-static-pie"],
        ["-no-pie", "-fno-pie"],
        ["-fcf-protection", "-Wl,-z,ibtplt"],
        ["-Wl,-z,lazy"],
        ["-Wl,--section-start=.text=0x800000"],
    ],
    ids=" ".join,
)
def test_every_call_into_a_library_is_at_its_line(build, request, flags):
    program = build("ordinary.c", *flags, "-lm")
    profile = counted("p", program)
    (row,) = sonde_json("callers", "pow", profile)["rows"]
    line = line_of(request.path.parent / "programs" / "ordinary.c", "powers")
    assert (row["function"], row["line"], row["calls"]) == ("main", line, 5000)
    assert not [name for name in functions(profile) if "@plt" in name and "labs" not in name]


def test_a_stripped_program_has_the_same_calls(build):
    program = build("ordinary.c", *LIBRARIES)
    run("strip", "-o", "stripped", program)
    stripped = counts_of(counted("s", "./stripped"), "stripped")
    named = counts_of(counted("n", program), program)
    own = own_range(program)
    assert stripped.executed == named.executed
    assert [edge for edge in named.calls if edge[0] in own]
    assert all(stripped.calls[edge] == n for edge, n in named.calls.items() if edge[0] in own)


def test_flow_is_conserved(build):
    program = build("ordinary.c", "-fno-plt", "-lm")
    counts = counts_of(counted("p", program), program)
    arrivals, departures = Counter(), Counter()
    for (source, target), times in (counts.taken | counts.calls).items():
        arrivals[target] += times
        departures[source] += times
    listing = run("objdump", "-d", "--no-show-raw-insn", program).stdout
    own, falling = own_range(program) - {addresses(program)["main"]}, 0
    for text, mnemonic in re.findall(r"^ +(\w+):\t(?:notrack )?(\w+)", listing, re.MULTILINE):
        address = int(text, 16)
        executed = counts.executed[address]
        assert address not in own or executed == falling + arrivals[address], text
        if mnemonic in ("ret", "jmp"):
            falling = 0
        else:
            falling = executed - (0 if mnemonic == "call" else departures[address])
