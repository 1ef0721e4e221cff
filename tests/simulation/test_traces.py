"""Seeded random programs, whose every access and branch is known, against plain models.

The programs are straight-line assembly, run often enough that the first pass, linked code and hot
misses are all tried. Their addresses are fixed, and they use no library.
"""

import random
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from harness import record, run, sonde_json

DATA, DATA_SIZE, STACK, THREAD = 0x10000000, 3 << 20, 0x10200000, 0x10000140
PASSES = 12
POINTERS = ["rax", "rbx", "rdx", "rbp", "r8", "r13"]
FEATURES = Path("/proc/cpuinfo").read_text().split()


class Cache:
    def __init__(self, size, ways, line):
        self.ways, self.line, self.count = ways, line, size // ways // line
        self.sets = defaultdict(list)

    def misses(self, address, size):
        missed = False
        for line in range(address // self.line, (address + size - 1) // self.line + 1):
            lines = self.sets[line % self.count]
            missed |= line not in lines
            lines[:] = [line, *(other for other in lines if other != line)][: self.ways]
        return missed


class Program:
    """Assembly, with the data accesses and branches of each line."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.accesses, self.branches = [], [], []
        self.values = {}
        for register in POINTERS:
            self.point(register)
        self.emit(f"mov ${STACK}, %rsp")
        steps = [self.point_any, self.advance, self.stack, self.fixed, self.string, self.branch]
        steps += [self.compare, self.revisit, self.reread]
        steps += [self.access] * 8 + [self.gather, self.masked_move] * ("avx2" in FEATURES)
        steps += [self.wide_masked_move, self.scatter] * ("avx512bw" in FEATURES)
        for _ in range(1500):
            self.random.choice(steps)()

    def emit(self, text, *accesses):
        self.lines.append(text)
        self.accesses += [(len(self.lines), *access) for access in accesses]

    def address(self):
        return DATA + 512 + (self.random.randrange(3) << 20) + self.random.randrange(2000)

    def point(self, register):
        self.values[register] = self.address()
        self.emit(f"mov ${self.values[register]}, %{register}")

    def point_any(self):
        self.point(self.random.choice(POINTERS))

    def advance(self):
        register, step = self.random.choice(POINTERS), self.random.randrange(1, 40)
        self.values[register] += step
        self.emit(f"add ${step}, %{register}")

    def operand(self):
        register, offset = self.random.choice(POINTERS), self.random.randrange(-40, 40)
        return f"{offset}(%{register})", self.values[register] + offset

    def access(self):
        operand, address = self.operand()
        text, kind, size = self.random.choice(
            [("mov {}, %r9", "r", 8), ("movb $1, {}", "w", 1), ("addl $1, {}", "w", 4),
             ("adc {}, %r9d", "r", 4), ("movups {}, %xmm0", "r", 16), ("movups %xmm0, {}", "w", 16)]
        )  # fmt: skip
        self.emit(text.format(operand), (kind, address, size))

    def revisit(self):
        """The same bytes twice, with about as many lines of their set between as it has ways."""
        operand, address = self.operand()
        self.emit(f"movups {operand}, %xmm0", ("r", address, 16))
        # In the last level, these do not meet the code. Page 0 gives the same line another name.
        for page in self.random.sample([0] * 4 + [*range(128, 148)], self.random.randrange(13)):
            other = address + page * 4096
            self.emit(f"mov {other}, %r9", ("r", other, 8))
        self.emit(f"movups %xmm0, {operand}", ("w", address, 16))

    def reread(self):
        """The same operand on both sides of a branch, where it may mean other bytes."""
        self.emit("movups (%rbx), %xmm0", ("r", self.values["rbx"], 16))
        self.random.choice([self.advance, self.point_any])()
        self.emit("stc")
        self.emit(f"b{len(self.lines) + 1}: jc 1f; nop; 1:")
        self.branches.append((len(self.lines), True))
        offset = self.random.randrange(12)
        self.emit(f"mov {offset}(%rbx), %r9", ("r", self.values["rbx"] + offset, 8))

    def stack(self):
        operand, address = self.operand()
        self.emit(f"pushq {operand}", ("r", address, 8), ("w", STACK - 8, 8))
        self.emit("push %r9", ("w", STACK - 16, 8))
        self.emit("pop %r9", ("r", STACK - 16, 8))
        self.emit("pop %r9", ("r", STACK - 8, 8))

    def fixed(self):
        address = self.address()
        operand = self.random.choice([f"data+{address - DATA}(%rip)", f"%fs:{address - THREAD}"])
        self.emit(f"mov {operand}, %r9", ("r", address, 8))

    def string(self):
        source, target, count = self.address(), self.address(), self.random.randrange(40)
        (suffix, size), direction = (
            self.random.choice([("b", 1), ("q", 8)]),
            self.random.choice([1, -1]),
        )
        self.emit(f"mov ${source}, %rsi; mov ${target}, %rdi; mov ${count}, %ecx")
        self.emit("std" if direction < 0 else "cld")
        offsets = [direction * size * index for index in range(count)]
        pairs = [(("r", source + offset, size), ("w", target + offset, size)) for offset in offsets]
        self.emit(
            f"b{len(self.lines) + 1}: rep movs{suffix}", *(each for pair in pairs for each in pair)
        )
        self.branches += [(len(self.lines), index == count) for index in range(count + 1)]

    def compare(self):
        """Two reads of one instruction, in one set."""
        source = self.address()
        target = source + 0x80000
        self.emit(f"mov ${source}, %rsi; mov ${target}, %rdi")
        self.emit("cmpsb", ("r", source, 1), ("r", target, 1))

    def branch(self):
        taken = self.random.random() < 0.7
        self.emit("stc" if taken else "clc")
        self.access_without_flags()
        self.emit(f"b{len(self.lines) + 1}: jc 1f; nop; 1:")
        self.branches.append((len(self.lines), taken))

    def access_without_flags(self):
        operand, address = self.operand()
        self.emit(f"mov {operand}, %r9", ("r", address, 8))

    def vector(self, register, words):
        """Loads a vector register without touching memory."""
        for lane, word in enumerate(words):
            self.emit(f"mov ${word}, %r10d; vpinsrd ${lane}, %r10d, %{register}, %{register}")

    def lanes(self):
        active = [self.random.random() < 0.7 for _ in range(4)]
        indexes = [self.random.randrange(-50, 50) for _ in range(4)]
        if self.random.random() < 0.5:  # In one set, where their order decides evictions.
            indexes = [indexes[0] + 512 * page for page in self.random.sample(range(128, 148), 4)]
        self.vector("xmm1", [-lane for lane in active])
        self.vector("xmm2", indexes)
        return active, [self.values["rbx"] + 8 * index for index in indexes]

    def gather(self):
        active, addresses = self.lanes()
        reads = [("r", address, 4) for address, lane in zip(addresses, active, strict=True) if lane]
        self.emit("vgatherdps %xmm1, (%rbx,%xmm2,8), %xmm3", *reads)

    def scatter(self):
        active, addresses = self.lanes()
        self.emit(
            f"mov ${sum(lane << bit for bit, lane in enumerate(active))}, %r10d; kmovw %r10d, %k2"
        )
        writes = [
            ("w", address, 8) for address, lane in zip(addresses, active, strict=True) if lane
        ]
        self.emit("vscatterdpd %zmm3, (%rbx,%ymm2,8){%k2}", *writes)

    def masked_move(self):
        active, _ = self.lanes()
        operand, address = self.operand()
        writes = [("w", address + 4 * lane, 4) for lane in range(4) if active[lane]]
        self.emit(f"vmaskmovps %xmm3, %xmm1, {operand}", *writes)

    def wide_masked_move(self):
        first, count = self.random.randrange(48), self.random.randrange(16)
        operand, address = self.operand()
        self.emit(f"movabs ${(1 << count) - 1 << first}, %r10; kmovq %r10, %k3")
        self.emit(
            f"vmovdqu8 {operand}, %zmm20{{%k3}}{{z}}",
            *[("r", address + first, count)] * (count > 0),
        )

    def build(self):
        prologue = (
            f".globl _start; .bss; data: .zero {DATA_SIZE}; .text; .type _start, @function; "
            f"_start: mov $158, %eax; mov $0x1002, %edi; mov ${THREAD}, %esi; syscall; "
            f"mov ${PASSES}, %r15d; again: "
        )
        last = len(self.lines) + 1
        epilogue = (
            f"dec %r15d; b{last}: jnz again; "
            "mov $60, %eax; xor %edi, %edi; syscall; .size _start, .-_start\n"
        )
        Path("trace.s").write_text(prologue + "\n".join([*self.lines, epilogue]))
        run("gcc", "-g", "-nostdlib", "-static", f"-Wl,-Tbss={DATA:#x}", "trace.s", "-o", "trace")
        self.branches = [*self.branches, (last, True)] * PASSES
        self.branches[-1] = (last, False)
        symbols = map(str.split, run("nm", "trace").stdout.splitlines())
        return {name: int(address, 16) for address, _, name in symbols}


def by_line(profile, metric):
    rows = sonde_json("report", profile, "--by", "line", "--metric", metric)["rows"]
    return {row["line"]: row["self"] for row in rows if row["self"]}


@pytest.mark.parametrize(
    ("seed", "geometry", "settings"),
    [
        (1, (4096, 8, 64), ""),
        (6, (3072, 12, 64), ""),
        (2, (2048, 2, 32), ""),
        (3, (1024, 1, 64), ""),
        (4, (3072, 3, 128), "code-cache=30000"),
        (5, (4096, 4, 64), "link=0"),
        (7, (4096, 8, 64), "hot=2"),
        (8, (2048, 2, 32), "hot=4,far-code=1"),
        (9, (1024, 8, 64), "hot=2"),
        (11, (512, 4, 16), "hot=2"),
        (12, (32768, 4, 4096), "hot=2"),
        (13, (1280, 40, 16), "hot=2"),
        (14, (384, 6, 64), "hot=2"),
    ],
)
def test_every_line_has_the_plain_models_events(seed, geometry, settings):
    program = Program(seed)
    symbols = program.build()
    expected = defaultdict(Counter)
    first, last = Cache(*geometry), Cache(2 << 20, 2, 64)
    for line, kind, address, size in program.accesses * PASSES:
        expected[f"D{kind}"][line] += 1
        if first.misses(address, size):
            expected[f"D1m{kind}"][line] += 1
            expected[f"DLm{kind}"][line] += last.misses(address, size)
    counters, history = Counter(), 0
    has_traces = "hot" in settings  # Simulating branches rules them out.
    for line, taken in [] if has_traces else program.branches:
        index = (history, symbols[f"b{line}"] % 128)
        expected["Bc"][line] += 1
        expected["Bcm"][line] += (counters[index] >= 2) != taken
        counters[index] = min(3, max(0, counters[index] + (1 if taken else -1)))
        history = (history * 2 + taken) % 128

    options = ["--D1={},{},{}".format(*geometry), "--LL=2097152,2,64"]
    options += [] if has_traces else ["--branches"]
    profile = record("p", *options, "./trace", env={"SONDE_EXACT_SETTINGS": settings})
    assert len(expected) == (6 if has_traces else 8)
    for metric, lines in expected.items():
        assert by_line(profile, metric) == +lines, metric


@pytest.mark.parametrize(
    ("geometry", "settings"),
    [((1024, 4, 64), "hot=2"), ((512, 2, 32), ""), ((512, 8, 64), "hot=2")],
)
def test_fetches_miss_as_in_the_plain_model(geometry, settings):
    """A loop calls runs of one-byte instructions, whose lines compete for the sets."""
    chance, start = random.Random(1), 0x400000
    bodies = [(4096 + 200 * index, chance.randrange(1, 100)) for index in range(14)]
    calls = chance.choices(bodies, k=300)
    text = [f".globl _start; _start: mov ${PASSES}, %ebx; again:"]
    text += [f"call f{offset}" for offset, _ in calls]
    text += ["dec %ebx; jnz again; mov $60, %eax; xor %edi, %edi; syscall"]
    text += [f".org {offset}; f{offset}: .fill {nops}, 1, 0x90; ret" for offset, nops in bodies]
    Path("calls.s").write_text("\n".join([*text, ""]))
    run(
        "gcc",
        "-nostdlib",
        "-static",
        f"-Wl,-Ttext={start:#x},--build-id=none",
        "calls.s",
        "-o",
        "calls",
    )
    end, loop = 5 + 5 * len(calls), []
    for index, (offset, nops) in enumerate(calls):
        loop += [(5 + 5 * index, 5), *((offset + byte, 1) for byte in range(nops + 1))]
    loop += [(end, 2), (end + 2, 6)]
    fetches = [(0, 5), *loop * PASSES, (end + 8, 5), (end + 13, 2), (end + 15, 2)]
    cache = Cache(*geometry)
    misses = sum(cache.misses(start + offset, size) for offset, size in fetches)

    option = "--I1={},{},{}".format(*geometry)
    profile = record("p", option, "./calls", env={"SONDE_EXACT_SETTINGS": settings})
    assert sonde_json("report", profile, "--metric", "Ir")["total"] == len(fetches)
    assert sonde_json("report", profile, "--metric", "I1mr")["total"] == misses
