"""Runs either tool in a folder of its own, and reads what it wrote without sonde's help."""

import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from harness import SONDE, need, run

PLAIN = ("-O0", "-pthread", "-Wl,-z,now")
NAME_GROUPS = {"ob": "ob", "cob": "ob", "fn": "fn", "cfn": "fn", "jfn": "fn"}
PHASES = {"leaf", "middle", "recurse", "ping", "pong", "work", "worker", "escape", "handler"}


@dataclass
class Part:
    header: dict = field(default_factory=dict)
    costs: Counter = field(default_factory=Counter)  # By function, position and event.
    calls: Counter = field(default_factory=Counter)  # By caller, callee, and event or "calls".
    jumps: Counter = field(default_factory=Counter)  # Taken, by function, source and target.

    def own(self, names=PHASES):
        """All that it says of the functions in `names`."""

        def keep(counter, width):
            return {
                key: value
                for key, value in counter.items()
                if value and all(name.split("'")[0] in names for name in key[:width])
            }

        # Callgrind leaves out a call that has no cost.
        calls = {key: value for key, value in self.calls.items() if self.calls[(*key[:2], "Ir")]}
        return keep(self.costs, 1), keep(calls, 2), keep(self.jumps, 1)

    def cost(self, function=None, event="Ir"):
        return sum(
            value
            for (name, _, each), value in self.costs.items()
            if each == event and function in (None, name)
        )


def read_position(words, base):
    def read(word, old):
        return old if word == "*" else old + int(word, 0) if word[0] in "+-" else int(word, 0)

    return tuple(read(word, old) for word, old in zip(words, base, strict=False))


def read_parts(path):
    parts, names, current = [Part()], {}, {}
    base, link = (0,), None
    for line in Path(path).read_text().splitlines():
        part = parts[-1]
        if match := re.fullmatch(r"(?:desc: )?(\w[\w ]*): *(.*)", line):
            if match[1] in ("pid", "part") and "totals" in part.header:
                parts.append(part := Part())
            part.header[match[1]] = match[2].strip()
            if match[1] == "positions":
                base = (0,) * len(match[2].split())
        elif match := re.fullmatch(r"(calls|jump|jcnd)=(\d+)\S* +(.*)", line):
            link = match[1], int(match[2]), read_position(match[3].split(), base)
        elif match := re.fullmatch(r"(\w+)=(?:\((\d+)\) ?)?(.*)", line):
            key = NAME_GROUPS.get(match[1]), match[2]
            current[match[1]] = names[key] = match[3] or names[key]
        elif line and not line.startswith("#"):
            words = line.split()
            position = read_position(words, base)
            values = zip(part.header["events"].split(), map(int, words[len(base) :]), strict=False)
            if not link:
                base = position
                part.costs.update({(current["fn"], position, e): value for e, value in values})
            elif link[0] == "calls":
                ends = current["fn"], current["cfn"]
                part.calls.update({(*ends, e): value for e, value in (("calls", link[1]), *values)})
            else:
                part.jumps[current["fn"], position, link[2]] += link[1]
            link = None
    return parts


class Run:
    def __init__(self, driver, *words, tool="callgrind", out="out", **options):
        self.folder = Path(tempfile.mkdtemp(dir=".")).resolve()
        flags = [f"--tool={tool}"] + ([f"--{tool}-out-file={out}"] if out else [])
        self.result = run(driver, *flags, *words, cwd=self.folder, **options)
        self.log = self.result.stderr

    @property
    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def parts(self, name="out"):
        return read_parts(self.folder / name)

    def part(self, name="out"):
        (only,) = self.parts(name)
        return only


def ours(*words, **options):
    return Run(SONDE, *words, **options)


def theirs(*words, **options):
    return Run(need("valgrind"), *words, **options)


def annotated_total(path, reader="callgrind_annotate"):
    result = run(need(reader), "--auto=no", path)
    assert result.stderr == ""
    return int(re.search(r"^ *([\d,]+) .*PROGRAM TOTALS", result.stdout, re.M)[1].replace(",", ""))
