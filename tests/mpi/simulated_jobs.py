"""MPI jobs that never ran, as docs/internals/format/waits.md would have them recorded.

Times are nanoseconds, and so are ticks, but for the drift of a host's clock."""

import functools
import math
import random
from collections import Counter
from dataclasses import dataclass

from harness import run
from records import HEADER, Signed, record

LATENCY = 2000
SAMPLE = 10_000
SENDER, RECEIVER, PEER = 0, 1, 2
STARTS, ENDS = 1, 2
ONE_SIDED, FILE = 5, 6
CALLS = {"MPI_Allreduce": 4, "MPI_Send": 2, "MPI_Recv": 2, "MPI_Isend": 2, "MPI_Waitall": 3}
CALLS |= {"MPI_Iprobe": 3, "MPI_Win_flush": ONE_SIDED, "MPI_File_write": FILE}
SITES = list(CALLS)
FUNCTIONS = ["main", "radiation", "chemistry", "dynamics"]
EPOCH = 10**18


@dataclass
class Clock:
    offset: int = 0
    drift: float = 0
    wander: int = 0  # The height of a wave of one second.

    def ticks(self, time):
        return round(10**12 + time * (1 + self.drift) + self.wander * math.sin(time * 6.3e-9))


def length_class(ticks):
    top = (ticks | 2).bit_length() - 1
    return 2 * top + (ticks >> top - 1 & 1)


@functools.cache
def addresses(program):
    symbols = [line.split() for line in run("nm", "--defined-only", program).stdout.splitlines()]
    found = {name: int(address, 16) for address, _, name in symbols}
    return found | {"main": found["site"]}


class Rank:
    def __init__(self, clock):
        self.clock = clock
        self.now = self.waited = 0
        self.gap = Counter()
        self.past = []
        self.operations = []
        self.gaps, self.times, self.calls, self.last = Counter(), Counter(), Counter(), Counter()

    def compute(self, function, time):
        self.gap[function] += time
        self.now += time

    def call(self, name, ready, parts):
        """Returns soon after `ready`. Each part is a channel, a ticket, a party and its steps."""
        site, entered, gap = SITES.index(name), self.now, self.gap.total()
        self.waited += max(ready - entered, 0)
        self.now = max(ready, entered) + (LATENCY if parts[0][3] & ENDS else LATENCY // 20)
        for function, time in self.gap.items():
            self.gaps[site, length_class(gap), function] += time
        self.gap.clear()
        if gap:
            self.past.append((2 * site, entered, gap))
        for channel, ticket, party, steps in parts:
            weight = max(self.now - entered, entered - self.last[channel])
            self.last[channel] = entered
            part = (site, 4 * party + steps, len(parts))
            self.operations.append((ticket, part, entered, self.now, weight, self.past[-6:]))
        self.past.append((2 * site + 1, self.now, self.now - entered))
        self.times[site] += self.now - entered
        self.calls[site] += 1

    def call_alone(self, name, time):
        """A call that has no operation."""
        self.now += time
        self.times[SITES.index(name)] += time
        self.calls[SITES.index(name)] += 1

    def operation_fields(self, rarity, sure_shift):
        previous = self.clock.ticks(0)
        for (key, lot, partners), (site, part, siblings), *times, weight, past in self.operations:
            if lot >= 2 ** (32 - rarity) and lot << sure_shift >= weight << 32:
                continue
            entered, left = map(self.clock.ticks, times)
            step = Signed(entered - previous)
            previous = entered
            yield from (key, lot, site, part, partners, siblings, step, left - entered)
            yield from (left - entered, weight, 0, len(past))
            for place, end, length in past:
                yield from (place, times[0] - end, length)

    def cost_records(self, end):
        stack = {function: FUNCTIONS.index(function) + 1 for function in FUNCTIONS}
        samples, gaps, costs = [], [], []
        for (site, size, function), time in self.gaps.items():
            samples += [0, stack[function], 0, 0, 0, time // SAMPLE, time, 0]
            gaps += [site, size, stack[function], time, time // SAMPLE, 0, 0]
        for site, time in self.times.items():
            costs += [site, self.calls[site], time, 0, 0]
        sites = [record(65, SITES.index(call), 0, 1, CALLS[call], call, 1) for call in CALLS]
        return [
            record(17, 8, *samples),
            record(64, "Some MPI", 0),
            *sites,
            record(66, *costs),
            record(68, end, 1, 0),
            record(145, *gaps),
        ]


class Job:
    def __init__(self, size, clocks=None):
        """With `clocks`, each rank has a host of its own."""
        self.clocks = clocks
        self.ranks = [Rank(clocks[rank] if clocks else Clock()) for rank in range(size)]
        self.random = random.Random(size)

    def ticket(self, partners=1, lot=None):
        return self.random.getrandbits(48), lot or self.random.getrandbits(32), partners

    def compute(self, function, time, ranks=None, jitter=0):
        for rank in range(len(self.ranks)) if ranks is None else ranks:
            self.ranks[rank].compute(function, time + self.random.randint(0, jitter))

    def allreduce(self, members=None):
        ranks = self.ranks if members is None else [self.ranks[rank] for rank in members]
        last, ticket = max(rank.now for rank in ranks), self.ticket(len(ranks) - 1)
        for rank in ranks:
            rank.call("MPI_Allreduce", last, [(len(ranks), ticket, PEER, STARTS | ENDS)])

    def send(self, source, destination):
        sent, ticket = self.ranks[source].now, self.ticket()
        self.ranks[source].call("MPI_Send", 0, [("to", ticket, SENDER, STARTS | ENDS)])
        self.ranks[destination].call("MPI_Recv", sent, [("from", ticket, RECEIVER, STARTS | ENDS)])

    def exchange(self, reach=1, has_one_lot=True):
        """Around a ring, with `reach` neighbours on each side."""
        lot = self.random.getrandbits(32) if has_one_lot else None
        coming = [[] for _ in self.ranks]
        for number, rank in enumerate(self.ranks):
            for step in (*range(-reach, 0), *range(1, reach + 1)):
                ticket = self.ticket(lot=lot)
                part = (("from", step), ticket, RECEIVER, STARTS | ENDS)
                coming[(number + step) % len(self.ranks)].append((rank.now, part))
                rank.call("MPI_Isend", 0, [(("to", step), ticket, SENDER, STARTS)])
        for rank, messages in zip(self.ranks, coming, strict=True):
            times, parts = zip(*messages, strict=True)
            rank.call("MPI_Waitall", max(times), parts)

    @property
    def waited(self):
        return sum(rank.waited for rank in self.ranks) / 1e9

    def process_file(self, number, program, start, thinning):
        rank, where, status = self.ranks[number], addresses(program), program.stat()
        host = f"node{number}" if self.clocks else "node"
        start += EPOCH + rank.clock.offset
        stacks = [field for up, name in enumerate(FUNCTIONS) for field in (up or 1, 1, where[name])]
        first = rank.clock.ticks(0)
        clock = (first, 0, first + rank.now, rank.now)
        return b"".join(
            [
                HEADER,
                record(2, host, str(program), 100 + number, 1, 1, start, 1, "model"),
                record(3, 1, 1, str(program), b"", status.st_size, status.st_mtime_ns, b"", 0),
                record(5, 2, "cpu", "seconds", "wall", "seconds"),
                record(4, 0, 100 + number, "model", start),
                record(9, number, len(self.ranks)),
                record(16, 1, len(FUNCTIONS), *stacks),
                *rank.cost_records(rank.now),
                record(144, *clock, *thinning, *rank.operation_fields(*thinning)),
                record(8, 1, 0, rank.now, 0, 0),
            ]
        )

    def write(self, folder, program, rarity=0, sure_shift=60, start=0):
        folder.mkdir()
        launch = record(1, "job", "sampled", "1", "/", EPOCH + start, 1, "model")
        (folder / "launch").write_bytes(HEADER + launch)
        for number in range(len(self.ranks)):
            contents = self.process_file(number, program, start, (rarity, sure_shift))
            (folder / f"{start}-{number}.process").write_bytes(contents)
        return folder
