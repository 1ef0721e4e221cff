"""perf.data, written from perf.data-file-format.txt and perf_event_open(2)."""

import struct
import sys
from dataclasses import dataclass

IP, TID, TIME, READ, CALLCHAIN, PERIOD, IDENTIFIER = 1, 2, 4, 16, 32, 256, 1 << 16
KERNEL, USER = 1, 2
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
ROUND = struct.pack("<IHH", 68, 0, 8)
SECOND = 10**9


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    return text.encode() + bytes(8 - len(text.encode()) % 8)


def string(text):
    return struct.pack("<I", len(padded(text))) + padded(text)


def framed(kind, misc, body):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


@dataclass
class Event:
    name: str
    id: int
    kind: int = 0
    config: int = 0
    fields: int = IDENTIFIER | IP | TID | TIME | PERIOD | CALLCHAIN
    period: int = 0

    def attributes(self):
        ids_and_group, sample_id_all = 4 | 8, 1 << 18
        rest = words(self.config, self.period, self.fields, ids_and_group, sample_id_all)
        return (struct.pack("<II", self.kind, 128) + rest).ljust(128, b"\0")

    def sample(self, time, stack, period=1, pid=7, tid=None, mode=USER, counts=()):
        """`stack` has addresses in user space, the innermost first."""
        kernel = [IN_KERNEL, 2**64 - 2**30] if mode == KERNEL else []
        chain = kernel + ([IN_USER, *stack] if stack else [])
        body = words(self.id, chain[1]) + struct.pack("<IIQ", pid, tid or pid, time)
        if self.fields & PERIOD:
            body += words(period)
        if self.fields & READ:
            body += words(len(counts), *[word for event, n in counts for word in (n, event.id)])
        if self.fields & CALLCHAIN:
            body += words(len(chain), *chain)
        return framed(9, mode, body)

    def other(self, kind, misc, body, time, pid):
        return framed(kind, misc, body + struct.pack("<IIQQ", pid, pid, time, self.id))

    def mapping(self, time, path, start, size=1 << 24, offset=0, pid=7, inode=0):
        body = struct.pack("<II", pid, pid) + words(start, size, offset, 0, inode, 0, 5)
        return self.other(10, USER, body + padded(str(path)), time, pid)

    def execute(self, time, name, pid=7):
        return self.other(3, 1 << 13, struct.pack("<II", pid, pid) + padded(name), time, pid)

    def fork(self, time, pid, parent):
        return self.other(7, 0, struct.pack("<IIIIQ", pid, parent, pid, parent, time), time, pid)

    def throttle(self, time):
        return self.other(5, 0, words(time, self.id, self.id), time, 7)

    def lost(self, time, count):
        return self.other(2, 0, words(self.id, count), time, 7)


def ring_index(count):
    return framed(69, 0, words(count) + b"".join(words(1, n, n, 7) for n in range(count)))


def compressed(kind, records, piece):
    """A zstd frame with one raw block, spread over records of type 81 or 83."""
    data = b"".join(records)
    frame = b"\x28\xb5\x2f\xfd\x00\x50" + (len(data) << 3).to_bytes(3, "little") + data
    parts = [frame[start : start + piece] for start in range(0, len(frame), piece)]
    if kind == 83:
        parts = [words(len(part)) + part + bytes(-len(part) % 8) for part in parts]
    return [framed(kind, 0, part) for part in parts]


def perf_data(events, records, architecture="x86_64", build_ids=(), is_folder=False):
    ids = words(*[event.id for event in events])
    entries = b"".join(
        event.attributes() + words(104 + 8 * index, 8) for index, event in enumerate(events)
    )
    data = b"".join(records)
    features = {
        2: b"".join(
            framed(67, USER, bytes(4) + build_id.ljust(24, b"\0") + padded(str(path)))
            for path, build_id in build_ids
        ),
        6: string(architecture),
        12: struct.pack("<II", len(events), 128)
        + b"".join(
            event.attributes() + struct.pack("<I", 1) + string(event.name) + words(event.id)
            for event in events
        ),
    }
    if is_folder:
        features[24] = words(1)
    start = 104 + len(ids) + len(entries)
    header = b"PERFILE2" + words(104, 144, 104 + len(ids), len(entries), start, len(data), 0, 0)
    header += words(sum(1 << bit for bit in features), 0, 0, 0)
    table, offset = b"", start + len(data) + 16 * len(features)
    for feature in features.values():
        table += words(offset, len(feature))
        offset += len(feature)
    return header + ids + entries + data + table + b"".join(features.values())


def fuzzing_seed():
    leader = Event("cpu_core/cycles/", 1, fields=Event.fields | READ)
    member = Event("instructions", 2, config=1, fields=leader.fields)
    counts = [(leader, 100), (member, 7)]
    records = [
        leader.execute(SECOND, "model"),
        leader.mapping(SECOND, "/nowhere/model", 0x1000),
        leader.fork(SECOND, 8, 7),
        ROUND,
        leader.sample(2 * SECOND, [0x1100, 0x1200], pid=8, mode=KERNEL, counts=counts),
        ring_index(2),
        *compressed(83, [leader.lost(3 * SECOND, 1)], 100),
    ]
    return perf_data([leader, member], records, build_ids=[("/nowhere/model", b"id")])


if __name__ == "__main__":
    sys.stdout.buffer.write(fuzzing_seed())
