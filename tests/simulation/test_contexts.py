"""Misses by instruction, call and context, in programs whose every address is fixed."""

from pathlib import Path

import pytest

from exact.contexts import Tree
from exact.counts import MODES
from exact.test_traces import Maze
from harness import functions, need, record, run, sonde

# So small that most calls miss. The last level holds everything.
GEOMETRY = ["--I1=512,2,32", "--D1=64,1,32", "--LL=1048576,8,64"]
MISSES = ["I1mr", "D1mr", "D1mw", "ILmr", "DLmr", "DLmw"]
START = """
.bss; .balign 4096; data: .zero 4048; stack:
.text; .globl _start; .type _start, @function
_start: mov $stack, %esp; mov $300, %r15d
1: mov %rax, %rdi; mov $data, %esi; call enter_maze; dec %r15d; jnz 1b
mov $60, %eax; xor %edi, %edi; syscall
.size _start, . - _start
"""


def build_maze(seed):
    Path("maze.s").write_text(START + Maze(seed).source())
    run("gcc", "-g", "-nostdlib", "-static", "maze.s", "-o", "maze")
    return Path("maze").resolve()


def simulate(program, mode):
    return record(mode, *GEOMETRY, program, env={"SONDE_EXACT_SETTINGS": MODES[mode]})


@pytest.mark.parametrize("seed", range(2))
def test_traces_change_no_miss_of_any_context(seed):
    program = build_maze(seed)
    trees = {mode: Tree(simulate(program, mode)) for mode in ("unlinked", "early traces")}
    plain, traced = ((tree.costs, tree.folded) for tree in trees.values())
    assert traced == plain
    assert trees["unlinked"].total("I1mr") > 10000 and trees["unlinked"].total("D1mr") > 100


def test_a_context_has_the_misses_of_its_own_function(build):
    program = build("layers.c", "-nostdlib", "-static")
    profile = simulate(program, "early traces, checkpoints")
    contexts = Tree(profile).named(program)
    # Each call of `read_line` reads a new line; `outer` makes one and `inner` two, 5,000 times.
    assert contexts["outer read_line"]["DLmr"] == 5000 + 1  # With `next_line` itself.
    assert contexts["outer inner read_line"]["DLmr"] == 10000
    assert functions(profile, "--metric", "DLmr", "--no-inline")["inner"]["inclusive"] == 10000


@pytest.mark.parametrize("mode", ["usual", "early traces"])
def test_every_miss_equals_callgrinds(build, mode):
    program = build("layers.c", "-nostdlib", "-static")
    flags = ["--tool=callgrind", "--cache-sim=yes", *GEOMETRY]
    run(need("valgrind"), *flags, "--callgrind-out-file=peer", program)
    sonde(*flags, "--callgrind-out-file=own", program, env={"SONDE_EXACT_SETTINGS": MODES[mode]})
    for metric in ["Dr", "Dw", *MISSES]:
        own, peer = (
            {
                name: (row["self"], row["inclusive"])
                for name, row in functions(each, "--metric", metric).items()
                if name in ("outer", "inner", "read_line", "scatter")
            }
            for each in ("own", "peer")
        )
        assert own == peer != {}, metric
